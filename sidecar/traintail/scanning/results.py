"""The jobs in a report have these types. They have the fields of the JSON, which docs/api.md explains."""

from typing import Any, Literal

from msgspec import Struct, field

from traintail.diagnose import faults, incident
from traintail.model import Category, ConditionKind, Severity


class _OfAClass:
    """`class` is a keyword, so that field is `class_id`. `getattr(x, "class")` finds it too."""

    __slots__ = ()

    def __getattr__(self, name: str) -> Any:
        return object.__getattribute__(self, "class_id" if name == "class" else name)


class Symptom(incident.Symptom, _OfAClass, kw_only=True):
    pass


class Incident(incident.Incident, _OfAClass, kw_only=True):
    symptoms: list[Symptom]  # type: ignore[assignment]
    time: str  # type: ignore[assignment]  # A report has times as RFC 3339 text, and the ledger as numbers.
    reported_at: str | None  # type: ignore[assignment]

    def __repr__(self) -> str:
        return f"<Incident {self.class_id} in {self.job} at {self.file}:{self.line}: {self.message[:200]!r}>"


class KernelEvents(faults.KernelEvents, _OfAClass, kw_only=True):
    first_seen: str  # type: ignore[assignment]
    last_seen: str  # type: ignore[assignment]


class ClassCount(Struct, _OfAClass, kw_only=True):
    class_id: str = field(name="class")
    title: str
    category: Category
    severity: Severity
    count: int
    template: str
    by_rule: bool
    advice: str


class Outcome(Struct):
    source: str
    exit_code: int | None
    reason: str


class Progress(Struct):
    time: str
    step: int | None
    total_steps: int | None
    epoch: float | None
    total_epochs: int | None
    loss: float | None
    steps_per_second: float | None


class Condition(Struct):
    condition: ConditionKind
    holds: bool
    time: str | None
    step: int | None
    epoch: float | None
    ended_step: int | None
    usual: float | None
    worst: float | None
    line: int
    file: str
    checkpoint: dict[str, Any] | None
    rank: int | None
    node: str | None


class Job(Struct):
    id: str
    name: str
    namespace: str
    state: Literal["starting", "running", "stalled", "failed", "finished", "unknown"]
    state_reason: str
    outcome: Outcome | None
    owner: str | None
    attempt: int
    first_seen: str
    last_seen: str
    lines: int
    progress: Progress | None
    conditions: list[ConditionKind]
    condition_details: list[Condition]
    goodput: float | None
    kernel: bool
    kernel_events: list[KernelEvents]
    files: list[str]
    classes: list[ClassCount]
    incidents: list[Incident]
    fully_read: bool

    def __repr__(self) -> str:
        return f"<Job {self.name}: {self.state}, {self.lines:,} lines, incidents: {self.incidents}>"
