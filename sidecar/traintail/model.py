"""These structs pass from a reader to a ledger. They are also the hub's wire format, and are stored as JSON.

So a field is never renamed or dropped, and a new one has a default. Each text and number declares its limit
on the wire, and each choice what a hub takes for a value that it does not know. Times are Unix seconds.
"""

import re
from typing import Annotated, Literal

from msgspec import Meta, Struct

Severity = Literal["notice", "warning", "error", "fatal"]
Blame = Literal["code", "data", "environment", "infrastructure", "scheduler", "unknown"]
# A bystander is a worker that a launcher lists as failed after the first. No rule has that role.
Role = Literal["cause", "symptom", "ending", "wrapper", "bystander"]
Category = Literal[
    "shape", "gpu_memory", "host_memory", "cuda", "hardware", "distributed", "numerics", "data",
    "checkpoint", "storage", "environment", "remote", "scheduler", "crash", "code", "unknown",
    "platform", "deprecation", "performance",
]  # fmt: skip

# A trait tells the diagnosis what a class means. docs/rules.md explains each.
Trait = Literal[
    "peer_timeout", "peer_lost", "signal_only", "non_finite_loss", "kernel_event", "verdict", "owner_acts",
    "holds_cause", "vague", "straggler", "preemption",
]  # fmt: skip
# A condition is something wrong with a job that still runs.
ConditionKind = Literal["nan_loss", "loss_spike", "slow"]
# A fault of the cluster lies in one node, or in something that all nodes share.
Fault = Literal["node", "shared"]

# A verdict says whether to run a failed job again. A class may also allow just one more try.
RetryVerdict = Literal["retry", "retry_elsewhere", "stop"]
RetryDefault = Literal["retry", "retry_elsewhere", "stop", "once"]

# An audience is who is told of a problem. docs/alerts.md says what each gets.
Audience = Literal["owner", "operators", "triage", "digest"]

SEVERITY_ORDER: dict[str, int] = {"notice": 0, "warning": 1, "error": 2, "fatal": 3}
FAILING: frozenset[str] = frozenset({"error", "fatal"})
MESSAGE_LIMIT = 1000
_CURVE_POINTS = 160
# The readers, states and rule files of release 0.1.0 have no traits, and rely on these ids instead.
_IDS_BEFORE_TRAITS: dict[Trait, str] = {
    "peer_timeout": "collective_timeout", "peer_lost": "peer_connection_lost",
    "signal_only": "process_killed", "non_finite_loss": "nan_loss", "kernel_event": "(?:xid|sxid|kernel)_.*",
    "owner_acts": "disk_quota|write_failed|hub_unreachable|download_incomplete|tracker_failed|gpu_busy"
                  "|object_store_failed|http_(?:rate_limited|server_error|connection_failed|socket_failed)",
}  # fmt: skip


def _limit(most: float, **more: object) -> Meta:
    """Declare a text's length or a number's size. Only hub/bounds.py enforces it, so states still open."""
    return Meta(extra={"most": most, **more})


def _unknown_as(value: str | None) -> Meta:
    """Declare what stands in for a later release's value. None drops the entry that has it."""
    return Meta(extra={"unknown_as": value})


Name = Annotated[str, _limit(256)]
Text = Annotated[str, _limit(MESSAGE_LIMIT)]
Number = Annotated[int, _limit(10**15)]
Count = Annotated[int, _limit(10**9)]  # Counts are summed, and SQLite's integers end at 2**63.
Real = Annotated[float, _limit(1e100, least=-1e100)]
Time = Annotated[float, _limit(7.2e9, is_time=True)]  # A hub moves each time to its own clock.


class Member(Struct, frozen=True, omit_defaults=True):
    """A member is a pod of a job whose name may be used again. The ledger tells such runs apart."""

    seat: Name  # This is the pod's place among its peers, as in `gpt-worker-3`.
    pod_uid: Name
    owner_uid: Name | None = None  # This identifies the object that made the run's pods.


class Origin(Struct, frozen=True, omit_defaults=True):
    """An origin says where a source's text comes from."""

    job_id: Name  # This is unique in the cluster, and `job` is only the name that is shown.
    job: Name
    namespace: Name = ""
    attempt: Number = 0
    pod: Name | None = None
    node: Name | None = None
    rank: Number | None = None  # This global rank is set only where one rank writes the whole source.
    gpus: Number | None = None  # This counts the pod's GPUs, or the whole job's where there is no pod.
    member: Member | None = None
    kernel: bool = False  # It is a node's kernel log, which has events but cannot fail.
    # A notebook cannot fail either, and a service can only if it trains.
    workload: Annotated[Literal["job", "service", "notebook"], _unknown_as("job")] = "job"
    owner: Name | None = None  # This person submitted the job.
    nodes: Annotated[tuple[str, ...], _limit(256, items=4096)] = ()  # A scheduler gave the job these.


class Outcome(Struct, frozen=True, omit_defaults=True):
    """An outcome is how a process, container or allocation ended, as told by something other than its log."""

    source: Name  # This is `exit_line`, `exit_code`, `wrapper`, `kubernetes` or `slurm`.
    result: Annotated[Literal["success", "failure", "cancelled"], _unknown_as("failure")]
    exit_code: Number | None = None  # This is a shell's status, so a signal adds 128.
    reason: Name = ""  # This is the source's own word, such as `OOMKilled` or `TIMEOUT`.
    message: Text = ""  # The source may say more, such as which resource a node was short of.


class Device(Struct, frozen=True, omit_defaults=True):
    """A device is what a line of a kernel's log is about."""

    node: Name | None = None
    gpu: Name | None = None  # This is a PCI address.
    xid: Number | None = None


class ClassInfo(Struct, frozen=True, omit_defaults=True):
    """A class is a kind of message. It travels with its events, so a ledger needs no rules."""

    id: Name
    title: Text
    category: Annotated[Category, _unknown_as("unknown")]
    severity: Annotated[Severity, _unknown_as("warning")]
    blame: Annotated[Blame, _unknown_as("unknown")]
    role: Annotated[Role, _unknown_as("cause")] = "cause"
    advice: Text = ""
    by_rule: bool = False
    traits: Annotated[tuple[str, ...], _limit(64, items=16)] | None = None  # Release 0.1.0 sends None.
    # Where this is None, `retry_default` follows from the role and the blame.
    retry: Annotated[RetryDefault, _unknown_as("once")] | None = None

    def has(self, trait: Trait) -> bool:
        if self.traits is not None:
            return trait in self.traits
        return self.by_rule and bool(re.fullmatch(_IDS_BEFORE_TRAITS.get(trait, ""), self.id))

    @property
    def fault(self) -> Fault | None:
        """Tell which kind of cluster fault this is. An unknown error's blame is a guess, so it is none."""
        if self.blame != "infrastructure" or not self.by_rule or self.has("owner_acts"):
            return None
        return "shared" if self.category in ("storage", "remote") else "node"

    @property
    def retry_default(self) -> RetryDefault:
        if self.retry:
            return self.retry
        if not self.by_rule or self.role == "wrapper":
            return "once"
        if self.role == "ending":
            return "stop"
        if self.role == "symptom" or self.blame in ("infrastructure", "scheduler"):
            return "retry_elsewhere" if self.fault == "node" else "retry"
        return "once" if self.blame == "unknown" else "stop"


class Tally(Struct, omit_defaults=True, gc=False):
    """A tally counts the events of one class and fingerprint. Nothing else is counted."""

    kind: ClassInfo
    fingerprint: Name
    template: Text
    example: Text
    # This may be below the class's, since an error's text in a warning line is a warning.
    severity: Annotated[Severity, _unknown_as("warning")]
    count: Count
    first_time: Time
    last_time: Time
    device: Device | None = None  # A kernel's events are also tallied by device.


class Progress(Struct, omit_defaults=True):
    """This is how far the training had come at some line. A loss that is not finite is None."""

    time: Time
    step: Number | None = None
    total_steps: Number | None = None
    epoch: Real | None = None
    loss: Real | None = None
    steps_per_second: Real | None = None
    total_epochs: Number | None = None
    line: Number = 0
    lines_after: Number = 0  # So many later lines had been read when it was reported.
    clock: Real | None = None  # This is the date in its line, in whatever zone the log uses.
    # Earlier releases send none of the rest.
    number: Number = 0  # The source had had so many lines of progress.
    is_last: bool = False  # The settings that the trainer printed say that it ends here.
    stride: Number | None = None  # So many steps lay between its last two reports.
    longest_pause: Real | None = None  # This is the longest wait between two reports in this reading.


class Checkpoint(Struct, omit_defaults=True):
    """A checkpoint is known by the line that says it was saved."""

    message: Text
    step: Number | None = None


class Condition(Struct, omit_defaults=True):
    """A condition's time, line and step are those of its first sign."""

    kind: Annotated[ConditionKind, _unknown_as(None)]
    time: Time
    line: Number
    step: Number | None = None
    epoch: Real | None = None
    # These two are losses for a spike, and seconds per step for a slowdown.
    usual: Real | None = None
    worst: Real | None = None
    checkpoint: Checkpoint | None = None  # This is the last one before it.
    rank: Number | None = None  # The log names this rank or node as the slow one.
    node: Name | None = None
    has_ended: bool = False
    ended_step: Number | None = None


class Evidence(Struct, tag="evidence", omit_defaults=True, gc=False):
    """Evidence is an event that may be part of a failure. A tally has counted it already."""

    kind: ClassInfo
    role: Annotated[Role, _unknown_as("cause")]
    # A deadly event ended a process, and a suspected one may have. A hint is too weak for an incident.
    strength: Annotated[Literal["deadly", "suspected", "hint"], _unknown_as("suspected")]
    time: Time
    line: Number
    message: Text
    count: Count = 1  # It stands for so many like events. 0 restates a record that has grown since.
    rank: Number | None = None
    rank_is_guess: bool = False  # The rank is a task number or a local rank.
    node: Name | None = None
    # The next two are left out once the source has sent this class's text.
    record: Annotated[str, _limit(16_000)] = ""
    before: Annotated[tuple[str, ...], _limit(MESSAGE_LIMIT, items=16)] = ()
    user_frame: Annotated[str, _limit(2000)] | None = None
    clock: Real | None = None  # This is the last date that the log had printed, in whatever zone it uses.
    # Only its text says that it was deadly, so it may have been caught, quoted or a child process's.
    is_tentative: bool = False
    was_logged: bool = False  # A logger's error came just before its traceback, as when it was caught.
    outcome: Outcome | None = None  # The evidence is this failure itself, and no line of the trainer's.
    explanation: Text = ""  # This says what the shapes in the message show.
    advice: Text = ""  # This fits those shapes, and takes the place of the class's advice.
    reached: Progress | None = None  # Its source's training had come so far.

    @property
    def is_bare_status(self) -> bool:
        """Tell whether this is an exit status that names no cause. A reader makes no tally of one."""
        return self.outcome is not None and self.role == "wrapper"


# Release 0.1.0 refuses a kind of mark that it does not know, so a later one only refines a kind.
MarkDetail = Literal[
    "",
    "went_on",  # `resumed`: one step went on from the last before the error, or a logger went on.
    "kept_going",  # `resumed`: three steps went on from there.
    "fell_back",  # `resumed`: the step counter is behind where it was.
    "may_be_flushed",  # `resumed`: the steps may have been in a buffer since before the error.
    "trial",  # `carried_on`: a sweep began, or finished one of its trials.
    "opening_repeated",  # `launched`: the log's first words came again after a crash.
    "wrapper_started",  # `launched`: a wrapper announced that it will write an exit line.
]


class Mark(Struct, tag="mark", omit_defaults=True):
    """A mark is a line at which a source's job reached a new stage.

    After an error, `resumed` means progress and `carried_on` means much ordinary output. A launcher has
    `restarted` its workers, or was `launched`, so any earlier one is done. The run has `finished`, or has
    saved a `checkpoint`.
    """

    kind: Annotated[
        Literal["resumed", "carried_on", "restarted", "launched", "finished", "checkpoint"], _unknown_as(None)
    ]
    time: Time
    line: Number
    clock: Real | None = None  # A checkpoint has this, as evidence does.
    detail: Annotated[MarkDetail, _unknown_as("")] = ""
    outcome: Outcome | None = None  # `finished` has this if the process succeeded or was cancelled.
    saved: Checkpoint | None = None


class Context(Struct, omit_defaults=True):
    """A context holds the lines that have followed a piece of evidence so far."""

    line: Number  # This is the evidence's line.
    after: Annotated[tuple[str, ...], _limit(MESSAGE_LIMIT, items=16)]


class Findings(Struct, omit_defaults=True):
    """Findings are what a stretch of one source held."""

    lines: Annotated[int, _limit(10**10)] = 0
    tallies: list[Tally] = []
    timeline: list[Evidence | Mark] = []  # These are in the order of the log.
    progress: Progress | None = None
    # These are the points of the loss curve, and the first progress after each error or restart.
    earlier_progress: list[Progress] = []
    has_other_progress: bool = False  # A bar that is not the training's has moved, as in evaluation.
    # These are all that hold, and those that have just ended. None says nothing of them.
    conditions: list[Condition] | None = None
    contexts: list[Context] = []


class Reading(Struct, omit_defaults=True):
    """A reading is the findings in a stretch of one source, with where and when they were written."""

    source: Name  # This stays the same when the file is renamed.
    path: Annotated[str, _limit(4096)]  # This is for people, and is valid UTF-8.
    origin: Origin
    time: Time  # The text was written then, as well as is known.
    findings: Findings
    backlog: bool = False  # It was written before this state's first start, so it pages nobody.
    behind: bool = False  # More is waiting to be read, so `time` may be too late.
    closed: bool = False  # The source has ended for good: it was scanned to its end, or removed.
    alive: bool | None = None  # This says whether its writer is still there. True holds for five minutes.
    awaits_outcome: bool = False  # A scheduler knows the job, and will soon tell how it ends.

    def is_timed(self, time: float, now: float) -> bool:
        """Tell whether a finding's time is its line's own, from a stamp or because it was read as it came."""
        is_live = not (self.backlog or self.behind or self.closed) and abs(now - self.time) < 120
        return is_live or time != self.time


class Batch(Struct, omit_defaults=True):
    """A batch is committed whole or not at all. Positions and counters never leave the reader's machine."""

    readings: list[Reading] = []
    positions: dict[str, bytes | None] = {}  # The store does not look into these. None removes one.
    counters: dict[str, int] = {}  # These are added to the reader's own health counters.


def curve_stride(reports: int) -> int:
    """Tell which of so many reports make up the loss curve: each one, each second, each fourth and so on."""
    return 1 << (reports // _CURVE_POINTS).bit_length()
