"""This module validates rule files, and merges the user's rules into the built-in catalog."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any, Literal, get_args

import re2
from msgspec import structs
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from traintail.classify.rule import Comparison, Rule, compiled
from traintail.config import ONE_OR_A_LIST, suggestion
from traintail.errors import UserError
from traintail.model import Blame, Category, ClassInfo, RetryDefault, Severity, Trait
from traintail.parse.progress import COUNTERS, FIELDS, users_pattern
from traintail.yaml_files import parse_yaml

MAX_USER_PATTERNS = 2000
_MAX_PROGRESS_PATTERNS = 32
_AS_LIST = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
_Texts = Annotated[list[str], _AS_LIST]
_ANY_CASE = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)


class RuleSpec(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    id: str = Field(pattern=r"^[a-z][a-z0-9_]*$", max_length=80)
    title: str = Field("", max_length=200)
    category: Annotated[Category, _ANY_CASE] = "unknown"
    severity: Annotated[Severity, _ANY_CASE] = "error"
    blame: Annotated[Blame, _ANY_CASE] = "unknown"
    role: Annotated[Literal["cause", "symptom", "ending", "wrapper"], _ANY_CASE] = "cause"
    traits: Annotated[list[Annotated[Trait, _ANY_CASE]], _AS_LIST] = []
    retry: Annotated[RetryDefault, _ANY_CASE] | None = None
    priority: int = Field(0, ge=-2, le=2)
    patterns: _Texts = []
    exception_patterns: _Texts = []
    unless: _Texts = []
    frames: _Texts = []
    outcomes: Annotated[list[str], ONE_OR_A_LIST] = []
    shapes: dict[Comparison, _Texts] = {}
    advice: str = Field("", max_length=1000)
    examples: _Texts = []
    counterexamples: _Texts = []
    mute: bool = False


@dataclass
class Entry:
    """An entry is one rule of the merged catalog."""

    spec: RuleSpec
    file: str = ""  # This is the user's file that made or changed the rule.
    is_users_own: bool = False
    has_site_advice: bool = False

    def rule(self) -> Rule:
        spec = self.spec
        title, advice = spec.title or spec.id.replace("_", " ").capitalize(), " ".join(spec.advice.split())
        kind = ClassInfo(spec.id, title, spec.category, spec.severity, spec.blame, spec.role, advice, True)
        if "traits" in spec.model_fields_set or not self.is_users_own:
            traits = sorted(set(spec.traits))
        else:
            traits = [trait for trait in get_args(Trait) if kind.has(trait)]
        kind = structs.replace(kind, traits=tuple(traits), retry=spec.retry)
        patterns = (spec.patterns, spec.exception_patterns, spec.unless, spec.frames)
        rule = Rule(kind, self.file, self.is_users_own, spec.priority, *patterns, spec.mute, spec.outcomes)
        rule.shapes = spec.shapes
        rule.has_site_advice = self.has_site_advice
        return rule


def merged_catalog(ours: Iterable[tuple[str, bytes]], users: Iterable[tuple[str, bytes]]) -> list[Entry]:
    """Merge files, given as (name, content). A rule with a known id replaces only the keys that it gives."""
    specs: dict[str, Entry] = {}
    for name, content in ours:
        specs |= {spec.id: Entry(spec) for spec in parse_rule_file(name, content)}
    patterns = 0
    for name, content in users:
        for spec in parse_rule_file(name, content):
            patterns += len(spec.patterns) + len(spec.exception_patterns)
            if patterns > MAX_USER_PATTERNS:
                raise UserError(f"{name}: more than the limit of {MAX_USER_PATTERNS} patterns")
            _check_patterns(name, spec)
            has_advice = bool(spec.advice)
            if earlier := specs.get(spec.id):
                has_advice |= earlier.has_site_advice
                spec = earlier.spec.model_copy(update=spec.model_dump(exclude_unset=True))
            if not (spec.patterns or spec.exception_patterns or spec.outcomes or spec.mute):
                known = suggestion(spec.id, specs)
                raise UserError(f"{name}: rule {spec.id}: has no patterns, and overrides no rule{known}")
            specs[spec.id] = Entry(spec, name, earlier is None or earlier.is_users_own, has_advice)
    return list(specs.values())


def parse_rule_file(name: str, content: bytes) -> list[RuleSpec]:
    document = parse_yaml(content, name)
    entries = (document.get("rules") if isinstance(document, dict) else document) or []
    if isinstance(document, dict) and (others := set(document) - {"rules", "progress"}):
        raise UserError(f"{name}: unknown key {others.pop()!r}: a rule file holds a list under `rules:`")
    if not isinstance(entries, list):
        raise UserError(f"{name}: a rule file holds a list under `rules:`")
    specs: dict[str, RuleSpec] = {}
    for number, entry in enumerate(entries, 1):
        spec = _validate(name, number, entry)
        if spec.id in specs or spec.id == "overflow":
            raise UserError(f"{name}: rule {spec.id}: this id is taken")
        specs[spec.id] = spec
    return list(specs.values())


def progress_patterns(users: Iterable[tuple[str, bytes]]) -> list[str]:
    """Return the validated patterns that the user's files hold under `progress:`."""
    patterns: list[str] = []
    for name, content in users:
        document = parse_yaml(content, name)
        given = (document.get("progress") if isinstance(document, dict) else None) or []
        for pattern in given if isinstance(given, list) else [given]:
            if not isinstance(pattern, str):
                raise UserError(f"{name}: progress: should be a list of patterns, each in single quotes")
            _check_pattern(where := f"{name}: progress: pattern {pattern[:200]!r}", pattern)
            groups = set(users_pattern(pattern).groupindex)
            if groups - set(FIELDS) or groups.isdisjoint(COUNTERS):
                raise UserError(
                    f"{where}: needs a group such as (?P<step>\\d+) for step, epoch or loss, "
                    f"and may name only {', '.join(FIELDS)}"
                )
            patterns.append(pattern)
        if len(patterns) > _MAX_PROGRESS_PATTERNS:
            raise UserError(f"{name}: more than the limit of {_MAX_PROGRESS_PATTERNS} progress patterns")
    return patterns


def _validate(name: str, number: int, entry: Any) -> RuleSpec:
    if not isinstance(entry, dict):
        raise UserError(f"{name}: rule {number}: should be `key: value` lines that begin with `- id:`")
    try:
        return RuleSpec.model_validate({key: value for key, value in entry.items() if value is not None})
    except ValidationError as error:
        problem = error.errors()[0]
        key = str(problem["loc"][0])
        reason = f"{key}: {problem['msg'].removeprefix('Input ')}"
        if problem["type"] == "extra_forbidden":
            reason = f"unknown key {key!r}{suggestion(key, RuleSpec.model_fields)}"
        elif isinstance(problem["input"], dict) and len(problem["loc"]) > 1:
            reason += " (put a text that holds `: ` in single quotes)"
        label = entry["id"][:80] if isinstance(entry.get("id"), str) else number
        raise UserError(f"{name}: rule {label}: {reason}") from None


def _check_patterns(name: str, spec: RuleSpec) -> None:
    for pattern in [*spec.patterns, *spec.exception_patterns, *spec.unless, *spec.frames]:
        _check_pattern(f"{name}: rule {spec.id}: pattern {pattern[:200]!r}", pattern)
    for pattern in [pattern for patterns in spec.shapes.values() for pattern in patterns]:
        _check_pattern(where := f"{name}: rule {spec.id}: shapes: pattern {pattern[:200]!r}", pattern)
        if not {b"a", b"b"} <= set(compiled(pattern).groupindex):
            raise UserError(f"{where}: needs the groups (?P<a>...) and (?P<b>...)")


def _check_pattern(where: str, pattern: str) -> None:
    if len(pattern) > 2000:
        raise UserError(f"{where}: longer than the limit of 2000 characters")
    try:
        matches_nothing = compiled(pattern).search(b"")
    except re2.error as error:
        reason = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error
        raise UserError(f"{where}: {reason} (patterns are RE2: no lookaround or backreferences)") from None
    if matches_nothing:
        raise UserError(f"{where}: matches the empty text, and so every line")
