"""This module holds what the ledger knows of one job. It is stored as JSON, so new fields need defaults."""

from typing import Literal

from msgspec import Struct, field

from traintail.diagnose.checkpoints import LogTime
from traintail.diagnose.conditions import Conditions
from traintail.diagnose.endings import Ending, overall, replaces
from traintail.diagnose.faults import KernelEvents, add_kernel_events
from traintail.diagnose.history import History
from traintail.diagnose.step_timing import StepTiming
from traintail.model import Findings, Mark, Origin, Outcome, Progress, Reading

JobState = Literal["starting", "running", "stalled", "failed", "finished", "unknown"]
# Standard output is flushed at exit, so progress this soon after an error or an end may be older than it.
FLUSH_SECONDS = 30.0
_CLOSING_LINES = 3  # A trainer may print its last counters so many lines after it says that it has finished.
_OWNER_SECONDS = 25.0  # Slurm is asked within 20 s about a new log that has an error.
_MAX_MEMBERS = 4096
_CHECKPOINTS_KEPT = 4
_SURVIVED_CLASSES_KEPT = 32


class Curve(Struct, omit_defaults=True):
    """The loss curve follows one source at a time, since ranks repeat each other."""

    source: str = ""
    first_source: str = ""
    last_time: float = 0.0
    stride: int = 1  # It has its first point, and those whose numbers are multiples of this.
    readings: int = 0  # The readers of earlier releases do not number their points, so the ledger does.


class Job(Struct, omit_defaults=True):
    """A job is one run. Its `heard_at`, `alive_at`, `stalled_at` and `nan_loss_at` use the ledger's clock."""

    id: str
    name: str
    namespace: str
    first_time: float
    last_time: float  # This is the time of its latest text.
    state: JobState = "starting"
    state_reason: str = ""
    attempt: int = 0
    attempts: dict[str, int] = {}  # This has the attempt of each pod that has been restarted.
    lines: int = 0
    incidents_opened: int = field(default=0, name="episodes_opened")
    behind: set[str] = set()  # These sources have unread text, so their silence means nothing.
    heard_at: float = 0.0
    progress: Progress | None = None
    progress_source: str = ""
    progress_is_timed: bool = False  # The progress has its own time, and not that of later text.
    timing: StepTiming = field(default_factory=StepTiming, name="pace")
    finished_at: float | None = None
    finished_source: str = ""
    finished_line: int = 0
    alive_at: float | None = None  # The writer of its progress was last known to be there at this time.
    was_alive: bool = False
    has_ended: bool = False  # That writer has gone, or the file has.
    stalled_at: float | None = None
    nan_loss_at: float | None = None
    checkpoints: list[LogTime] = []
    failed_at: float | None = None  # This is the time of the last evidence of its latest counted incident.
    nodes: set[str] = set()
    gpus: dict[str, int] = {}  # This has the number of GPUs of each pod.
    gpus_are_of_failed_pods: bool = False
    kernel: bool = False
    kernel_events: list[KernelEvents] = []
    owner: str | None = None
    workload: str = "job"
    may_be_a_service: bool = False  # It is a pod, and nothing shows that it is meant to train.
    endings: dict[str, Ending] = {}  # The key is the pod. Only those of the current attempt are kept.
    wrappers: dict[str, int] = {}  # So many wrappers have yet to write their exit line to each source.
    scheduler_at: float | None = None  # A scheduler that will tell the outcome last spoke of it at this time.
    owner_due_at: float = 0.0  # A failure waits until then for the scheduler to name the job's owner.
    reruns: int = 0  # This counts the attempts that followed a failure, also within one file.
    is_sweep: bool = False  # It runs many trials, and expects some of them to diverge.
    survived_classes: list[str] = []
    survived_crashes: int = 0  # It went on after so many errors that looked deadly.
    conditions: Conditions = field(default_factory=Conditions)
    history: History = field(default_factory=History)
    curve: Curve = field(default_factory=Curve)

    @property
    def outcome(self) -> Outcome | None:
        return overall(self.endings.values())

    @property
    def is_at_end(self) -> bool:
        return self.progress is not None and self.timing.is_at_end(self.progress)

    @property
    def is_short_of_end(self) -> bool:
        return self.progress is not None and self.timing.is_short_of_end(self.progress)

    @property
    def goodput(self) -> float | None:
        """Return None too while a stall or a condition wastes time, or if an earlier release saw it fail."""
        has_unknown_failure = self.failed_at is not None and not self.history.failures
        is_wasting = self.state == "stalled" or self.conditions.holding
        return None if has_unknown_failure or is_wasting else self.history.goodput

    @property
    def can_have_conditions(self) -> bool:
        return not self.is_sweep and self.workload != "notebook"

    @classmethod
    def first_seen_in(cls, reading: Reading) -> "Job":
        origin = reading.origin
        job = cls(origin.job_id, origin.job, origin.namespace, reading.time, reading.time)
        job.kernel, job.workload = origin.kernel, origin.workload
        job.may_be_a_service = origin.pod is not None and not origin.gpus
        return job

    def update_from(self, reading: Reading, now: float) -> None:
        """Update the job from a reading, except for the timeline and progress, which are applied later."""
        findings = reading.findings
        self.lines += findings.lines
        if reading.origin.attempt > self.attempt:
            self.attempt = reading.origin.attempt
            self.begin_again()
        if findings.lines or findings.progress:
            self.first_time = min(self.first_time, reading.time, *_own_times(findings))
            self.last_time = max(self.last_time, reading.time)
            self.heard_at = max(self.heard_at, reading.time if reading.backlog else now)
            if self.timing.moved_at is None:
                self.timing.old_read_at = now if reading.backlog else None
        if findings.lines or findings.progress or findings.timeline or reading.awaits_outcome:
            self._note_member(reading.origin)
        if reading.awaits_outcome:
            self.scheduler_at, self.may_be_a_service = now, False
            if not (self.owner or self.owner_due_at or reading.origin.pod):
                self.owner_due_at = now + _OWNER_SECONDS
        if self.workload == "service" and findings.progress and findings.progress.loss is not None:
            self.workload = "job"
        if reading.behind:
            self.behind.add(reading.source)
        elif reading.alive is None:
            self.behind.discard(reading.source)
        for tally in findings.tallies:
            if tally.device:
                add_kernel_events(self.kernel_events, tally, tally.device, reading.origin.node)
        self.is_sweep |= any(isinstance(x, Mark) and x.detail == "trial" for x in findings.timeline)
        has_nan = any(tally.kind.has("non_finite_loss") for tally in findings.tallies)
        if has_nan and not reading.backlog and self.can_have_conditions:
            self.nan_loss_at = now

    def mark(self, mark: Mark, reading: Reading) -> None:
        if mark.outcome:
            self.end(Ending(mark.outcome, mark.time, reading.source, mark.line), reading.origin)
        elif mark.kind == "finished" and reading.origin.attempt == self.attempt:
            self.finished_at, self.finished_source, self.finished_line = mark.time, reading.source, mark.line
        elif mark.kind == "restarted":
            self.begin_again()
        elif mark.detail == "wrapper_started":
            if not self.wrappers and reading.origin.attempt == self.attempt:
                self.begin_again()
            if len(self.wrappers) < _MAX_MEMBERS:
                self.wrappers[reading.source] = self.wrappers.get(reading.source, 0) + 1
            self.may_be_a_service = False

    def end(self, ending: Ending, origin: Origin) -> None:
        pod, outcome = origin.pod or "", ending.outcome
        if outcome.source != "exit_line":
            self.wrappers.pop(ending.source, None)
        elif outcome.exit_code is not None and (running := self.wrappers.pop(ending.source, 0)) > 1:
            self.wrappers[ending.source] = running - 1
        if ending.is_from_scheduler:
            self.scheduler_at = None
        old = self.endings.get(pod)
        is_current = origin.attempt >= self.attempts.get(pod, 0)
        if is_current and (replaces(ending, old) if old else len(self.endings) < _MAX_MEMBERS):
            self.endings[pod] = ending

    def note_survival(self, class_ids: list[str], *, looked_deadly: bool) -> None:
        self.survived_classes = [*dict.fromkeys(class_ids + self.survived_classes)][:_SURVIVED_CLASSES_KEPT]
        self.survived_crashes += looked_deadly

    def add_checkpoint(self, saved: LogTime) -> None:
        self.checkpoints = sorted([*self.checkpoints, saved], key=lambda x: x.time)[-_CHECKPOINTS_KEPT:]

    def take_progress(self, reading: Reading, now: float) -> None:
        progress, earlier = reading.findings.progress, self.progress
        self._take_conditions(reading, now)
        self._note_times(reading, now)
        if reading.findings.has_other_progress and not reading.backlog and self.timing.moved_at is not None:
            self.timing.moved_at, self.timing.old_read_at = now, None  # An evaluation is no stall.
        if progress and (earlier is None or progress.time >= earlier.time - FLUSH_SECONDS):
            self.progress = self.timing.take(earlier, progress, reading, now)
            self.progress_source, self.has_ended = reading.source, False
            self.progress_is_timed = reading.is_timed(progress.time, now) or not progress.lines_after
            if self.goes_on_after_its_end(progress, reading.source):
                self.finished_at = None
            self.endings = {pod: x for pod, x in self.endings.items() if not _follows(progress, reading, x)}
        if reading.source == self.progress_source or self.timing.moved_at is None:
            if reading.alive:
                self.alive_at, self.was_alive, self.has_ended = now, True, False
            # Some loggers open the file for each line, so a closed file counts only if it was once held.
            elif reading.closed or (reading.alive is False and self.was_alive):
                self.alive_at, self.has_ended = None, True

    def note_failure(self, time: float) -> None:
        self.failed_at, self.gpus_are_of_failed_pods = time, True

    def goes_on_after_its_end(self, progress: Progress, source: str) -> bool:
        if self.finished_at is None:
            return False
        return progress.time > self.finished_at + FLUSH_SECONDS or (
            source == self.finished_source
            and progress.line > self.finished_line + (_CLOSING_LINES if progress.loss is None else 0)
            and not self.timing.is_at_total(progress)
        )

    def begin_again(self) -> None:
        self.finished_at, self.was_alive, self.has_ended = None, False, False
        self.endings = {}
        self.timing.begin_again()
        self.conditions.begin_again()

    def _take_conditions(self, reading: Reading, now: float) -> None:
        if not self.can_have_conditions:
            self.conditions = Conditions()
            return
        another_has_ended = self.has_ended and self.progress_source not in ("", reading.source)
        self.conditions.update_from(reading, now, self.checkpoints, another_has_ended=another_has_ended)

    def _note_times(self, reading: Reading, now: float) -> None:
        findings = reading.findings
        if findings.lines and reading.is_timed(reading.time, now):
            self.history.note_time(reading.time)
        for each in (*findings.earlier_progress[:1], *findings.timeline, *filter(None, [findings.progress])):
            self.history.note_time(each.time if reading.is_timed(each.time, now) else None, each.clock)

    def _note_member(self, origin: Origin) -> None:
        if origin.node and len(self.nodes) < _MAX_MEMBERS:
            self.nodes.add(origin.node)
        self.nodes.update(origin.nodes[: max(_MAX_MEMBERS - len(self.nodes), 0)])
        self.owner = origin.owner or self.owner
        pod = origin.pod or ""
        if origin.attempt > self.attempts.get(pod, 0) and len(self.attempts) < _MAX_MEMBERS:
            self.attempts[pod] = origin.attempt
            self.endings.pop(pod, None)
        if origin.gpus and len(self.gpus) < _MAX_MEMBERS:
            if pod not in self.gpus and self.gpus_are_of_failed_pods:  # They are being replaced.
                self.gpus, self.gpus_are_of_failed_pods = {}, False
            self.gpus[pod] = origin.gpus


def _follows(progress: Progress, reading: Reading, ending: Ending) -> bool:
    """Tell whether the progress shows that the job is running again, or that only a part of it ended."""
    is_later_line = reading.source == ending.source and progress.line > ending.line
    return (is_later_line and not ending.is_from_scheduler) or progress.time > ending.time + FLUSH_SECONDS


def _own_times(findings: Findings) -> list[float]:
    return [*(tally.first_time for tally in findings.tallies), *(x.time for x in findings.earlier_progress)]
