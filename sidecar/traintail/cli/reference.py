"""This module prints docs/configuration.md from the commands' options."""

from pydantic.fields import FieldInfo

from traintail.cli.main import COMMANDS, command_module
from traintail.config import FILE_ONLY, POSITIONAL, is_list, shown_default, shown_value

_INTRODUCTION = """\
# Configuration

<!-- Written by `make generate` from the commands' options. -->

Each option can be given in three ways. A flag goes before a variable, and that before the file.

| Way | One value | A list |
|---|---|---|
| Flag | `--max-jobs 500` | `--exclude '*.txt' --exclude 'tmp/*'` |
| Variable | `TRAINTAIL_MAX_JOBS=500` | `TRAINTAIL_EXCLUDE='*.txt,tmp/*'`, or a JSON list |
| Key in `--config FILE` or `$TRAINTAIL_CONFIG` | `max_jobs: 500` | `exclude: ['*.txt', 'tmp/*']` |

- One file can serve all commands, and each takes the keys that it knows. A key that none knows is an error.
  `format` and `out` mean something else to each command, so give those as flags.
- `check` takes every option of `run` and of `hub`, as well as its own.
- A `TIME` is seconds, or has a unit: `500ms`, `90s`, `15m`, `6h`, `30d`, `2w`.
- An option with no value below is a switch. One that is on by default has a flag that begins with `--no-`.
- A mistake gives one line and exit status 2. `TRAINTAIL_DEBUG=1` adds the traceback of a fault of ours.
- Compiled rules are kept in `$XDG_CACHE_HOME/traintail`. Without that folder a start takes longer.
"""


def markdown() -> str:
    rows: dict[tuple[str, str], list[str]] = {}
    for command in COMMANDS:
        for key, field in _own_fields(command).items():
            rows.setdefault((key, _row(key, field)), []).append(command)
    groups: dict[tuple[str, ...], list[str]] = {}
    for (_, row), commands in sorted(rows.items()):
        groups.setdefault(tuple(commands), []).append(row)
    lines = [_INTRODUCTION, "| Command | Does |", "|---|---|"]
    lines += [f"| `traintail {command}` | {summary} |" for command, summary in COMMANDS.items()]
    for group in sorted(groups, key=lambda group: (-len(group), list(COMMANDS).index(group[0]))):
        lines += ["", "## " + ", ".join(f"`{command}`" for command in group), ""]
        lines += ["| Key | Value | Default | Meaning |", "|---|---|---|---|", *groups[group]]
    return "\n".join(lines)


def _own_fields(command: str) -> dict[str, FieldInfo]:
    fields = command_module(command).Options.model_fields
    checked = {*_own_fields("run"), *_own_fields("hub")} if command == "check" else set()
    return {key: field for key, field in fields.items() if key not in checked}


def _row(key: str, field: FieldInfo) -> str:
    value = shown_value(field) + ("..." if is_list(field) else "")
    value += " (an argument)" if POSITIONAL in field.metadata else ""
    value += " (only in the file)" if FILE_ONLY in field.metadata else ""
    cells = (f"`{key}`", value, shown_default(field), field.description or "")
    return "| " + " | ".join(cell.replace("|", r"\|").replace("*", r"\*") for cell in cells) + " |"


if __name__ == "__main__":
    print(markdown())
