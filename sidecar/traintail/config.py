"""This module loads options from flags, `TRAINTAIL_*` variables and a YAML file, in that precedence.

A command declares its options once, as a pydantic model. Its flags, help and checks follow from that.
"""

import argparse
import difflib
import json
import re
import types
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Annotated, Any, ClassVar, Literal, NoReturn, TypeVar, Union, get_args, get_origin
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic.fields import FieldInfo

from traintail.errors import UserError

ENV_PREFIX = "TRAINTAIL_"
FILE_ONLY = "file only"  # This marks an option whose value is too nested for a flag or a variable.
POSITIONAL = "positional"  # It is used as in `paths: Annotated[list[str], POSITIONAL]`.
_UNIT_SECONDS = {"": 1, "ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}


def _seconds(value: object) -> object:
    if not isinstance(value, str):
        return value
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?(ms|[smhdw]?)", value.strip())
    if not match:
        raise ValueError("should be a duration such as 90s, 15m, 6h or 30d")
    return float(match[1]) * _UNIT_SECONDS[match[2]]


def _plain_url(url: str) -> str:
    # The URL is pasted into Prometheus's and Grafana's templates, where braces and `$` are code.
    if not re.fullmatch(r"https?://[\w.:\[\]-]+(/[\w.~%/-]*)?", url, re.ASCII):
        raise ValueError("should be an address such as https://traintail.example.org, with no query")
    return url.rstrip("/")


def _hub_url(url: str) -> str:
    if not re.fullmatch(r"https?://[^\s/?#@]+[^\s?#]*", url) or not (parts := urlsplit(url)).hostname:
        raise ValueError("should be a URL such as http://hub:9877")
    if parts.username is not None or parts.port == 0:
        raise ValueError("should have no user name, and a port from 1 to 65535")
    return url.rstrip("/")


ONE_OR_A_LIST = BeforeValidator(lambda value: value if isinstance(value, list) else [value])
Url = Annotated[str, AfterValidator(_plain_url)]
HubUrl = Annotated[str, AfterValidator(_hub_url)]
Duration = Annotated[float, BeforeValidator(_seconds), Field(ge=0, allow_inf_nan=False)]


class BaseOptions(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, validate_default=True, defer_build=True, coerce_numbers_to_str=True
    )
    usage: ClassVar[str] = "%(prog)s [OPTION...]"


OptionsT = TypeVar("OptionsT", bound=BaseOptions)


def flag_name(key: str) -> str:
    return "--" + key.replace("_", "-")


def suggestion(wrong: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(wrong, list(known), n=1)
    return f" (did you mean {close[0]}?)" if close else ""


def without_urls(text: str) -> str:
    """Cut each URL down to its scheme, since one that was given in the wrong place may hold a secret."""
    return re.sub(r"(?<=://)\S+", "...", text)


def load_options(
    model: type[OptionsT],
    command: str,
    arguments: Sequence[str],
    environment: Mapping[str, str],
    keys_of_all_commands: Callable[[], set[str]],
) -> OptionsT:
    """Load a command's options. Other commands' keys are ignored, so that one file can serve them all."""
    flags = vars(_parser(model, command).parse_intermixed_args(arguments))
    values: dict[str, Any] = {}
    given_in: dict[str, str] = {}
    if file := flags.pop("config", None) or environment.get(ENV_PREFIX + "CONFIG"):
        for key, value in _read_file(file).items():
            if key in model.model_fields:
                if value is not None:
                    values[key], given_in[key] = value, f"{file}: {key}"
            elif key not in (known := keys_of_all_commands()):
                raise UserError(f"{file}: unknown key {without_urls(key)!r}{suggestion(key, known)}")
    for key, field in model.model_fields.items():
        if FILE_ONLY in field.metadata:
            continue
        variable = ENV_PREFIX + key.upper()
        if text := environment.get(variable):
            values[key] = _split(text, variable) if is_list(field) else text
            given_in[key] = variable
        if flags.get(key) not in (None, []):
            values[key] = flags[key]
            given_in[key] = key if POSITIONAL in field.metadata else flag_name(key)
        if is_list(field) and isinstance(values.get(key), str):
            values[key] = [values[key]]
    try:
        return model.model_validate(values)
    except ValidationError as error:
        raise UserError(_explain(error, model, command, given_in)) from None


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        if unknown := re.match(r"unrecognized arguments: (--[\w-]+)", message):
            message += suggestion(unknown[1], self._option_string_actions)
        raise UserError(f"{without_urls(message)}; see `{self.prog} --help`")


def _parser(model: type[BaseOptions], command: str) -> _Parser:
    fields = [item for item in model.model_fields.items() if FILE_ONLY not in item[1].metadata]
    positional = [item for item in fields if POSITIONAL in item[1].metadata]
    flags = sorted(item for item in fields if item not in positional)
    parser = _Parser(
        prog=f"traintail {command}",
        usage=" ".join([model.usage, *(_usage_of(field) for _, field in positional)]),
        description=model.__doc__,
        epilog="Each option is also a key in the --config file and a TRAINTAIL_* variable.",
        allow_abbrev=False,
    )
    for key, field in [*positional, *flags]:
        default = shown_default(field)
        text = f"{field.description or ''}{default and f' Default: {default}.'}".replace("%", "%%")
        if POSITIONAL in field.metadata:
            parser.add_argument(key, nargs="*" if is_list(field) else "?", metavar=field.title, help=text)
        elif _plain_type(field) is bool:
            action: Any = argparse.BooleanOptionalAction if field.default else "store_true"
            parser.add_argument(flag_name(key), action=action, default=None, help=text)
        else:
            action = "append" if is_list(field) else "store"
            parser.add_argument(flag_name(key), action=action, metavar=shown_value(field) or None, help=text)
    parser.add_argument("--config", metavar="FILE", help="A YAML file of options.")
    return parser


def _usage_of(field: FieldInfo) -> str:
    usage = f"{field.title}..." if is_list(field) else f"{field.title}"
    return usage if field.is_required() else f"[{usage}]"


def shown_value(field: FieldInfo) -> str:
    kind = _plain_type(field)
    return "|".join(get_args(kind)) if get_origin(kind) is Literal else field.title or ""


def shown_default(field: FieldInfo) -> str:
    if field.is_required() or field.default in (None, False, []):
        return ""
    if isinstance(field.default, list):
        return ", ".join(field.default)
    return "on" if field.default is True else str(field.default)


def _plain_type(field: FieldInfo) -> Any:
    optional = get_origin(field.annotation) in (Union, types.UnionType)
    return get_args(field.annotation)[0] if optional else field.annotation


def is_list(field: FieldInfo) -> bool:
    return get_origin(_plain_type(field)) is list


def _split(text: str, variable: str) -> object:
    if not text.startswith('["'):
        return [part.strip() for part in text.split(",") if part.strip()]
    try:
        return json.loads(text)
    except ValueError as error:
        raise UserError(f"{variable}: not a JSON list: {error}") from None


def _read_file(file: str) -> dict[str, Any]:
    from traintail.yaml_files import parse_yaml, read_small_file

    content = parse_yaml(read_small_file(file), file) or {}
    if not isinstance(content, dict):
        raise UserError(f"{file}: should hold `key: value` lines")
    return {str(key).replace("-", "_"): value for key, value in content.items()}


def _explain(error: ValidationError, model: type[BaseOptions], command: str, given_in: dict[str, str]) -> str:
    problem = error.errors()[0]
    reason = problem["msg"].removeprefix("Value error, ").removeprefix("Input ")
    if not problem["loc"]:
        return reason
    key = str(problem["loc"][0])
    field = model.model_fields[key]
    if problem["type"] == "missing" and len(problem["loc"]) == 1:
        name = field.title or key if POSITIONAL in field.metadata else flag_name(key)
        return f"{name} is required; see `traintail {command} --help`"
    if not field.repr:  # Its value is a secret.
        inner = [f"entry {x + 1}" if isinstance(x, int) else x for x in problem["loc"][1:]]
        return ": ".join([given_in.get(key, flag_name(key)), *map(without_urls, inner), reason])
    return f"{given_in.get(key, flag_name(key))}: {reason}, not {problem['input']!r}"
