"""An open incident gathers the evidence that may belong to one failure. It is stored as JSON."""

import bisect
from typing import Literal

from msgspec import Struct, field, structs

from traintail.diagnose.checkpoints import LogTime
from traintail.diagnose.faults import host_of
from traintail.diagnose.setback import Setback
from traintail.diagnose.suspects import WorkCounts
from traintail.model import Evidence, Outcome, Progress, Reading, Trait

MAX_CANDIDATES = 24
MAX_MEMBERS = 8192
_STRENGTH_ORDER = {"deadly": 0, "suspected": 1, "hint": 2}
_ROLE_ORDER = {"cause": 0, "ending": 1, "symptom": 1, "wrapper": 2, "bystander": 3}

# A source is part of the failure, has shown progress since, or has left the failure behind.
SourceStatus = Literal["failing", "resumed", "moved_on"]
# A verdict rests on one of these, which are in order of authority.
Basis = Literal["outcome", "verdict", "writer_gone", "text"]
Place = tuple[float, str, int]  # Evidence is ordered by time, file and line.


class Observation(Struct, omit_defaults=True):
    """An observation is a piece of evidence together with where it came from."""

    evidence: Evidence
    source: str
    file: str
    attempt: int = 0
    rank: int | None = None
    pod: str | None = None
    node: str | None = None

    @classmethod
    def of(cls, evidence: Evidence, reading: Reading) -> "Observation":
        origin = reading.origin
        is_vague = evidence.rank is None or (evidence.rank_is_guess and origin.rank is not None)
        rank = origin.rank if is_vague else evidence.rank
        # A job's file may hold lines of several nodes. In a pod, a host's name is only the pod's.
        may_be_elsewhere = not (origin.pod or origin.kernel) and evidence.node
        is_elsewhere = may_be_elsewhere and host_of(evidence.node) != host_of(origin.node)
        node = evidence.node if is_elsewhere else origin.node or evidence.node
        return cls(evidence, reading.source, reading.path, origin.attempt, rank, origin.pod, node)

    @property
    def place(self) -> Place:
        return (self.evidence.time, self.file, self.evidence.line)

    @property
    def weight(self) -> tuple[int, int, Place]:
        """Return a sort key that puts the likelier cause first."""
        return (_ROLE_ORDER[self.evidence.role], _STRENGTH_ORDER[self.evidence.strength], self.place)


class CauseCandidate(Struct, omit_defaults=True):
    """A candidate sums an incident's observations of one class. Their order of arrival does not matter."""

    best: Observation
    first: Place
    count: int = 0
    ranks: list[int] = []  # These are sorted, and come from observations with the best one's role.
    ranks_are_sure: bool = False  # One sure rank displaces all guesses.
    reports: int = 0  # This counts the observations in that role that ended a process.
    nodes: dict[int, str] = {}  # This has each rank's node, as a launcher names it.
    after: tuple[str, ...] = ()  # These lines followed the best observation.

    @property
    def evidence(self) -> Evidence:
        return self.best.evidence

    def add(self, observation: Observation) -> None:
        evidence, best = observation.evidence, self.best.evidence
        self.count += evidence.count
        if (
            evidence.role == "wrapper"
            and evidence.rank is not None
            and evidence.node
            and len(self.nodes) < 64
        ):
            self.nodes[evidence.rank] = evidence.node
        self.first = min(self.first, observation.place)
        if _ROLE_ORDER[evidence.role] < _ROLE_ORDER[best.role]:
            self.ranks, self.ranks_are_sure, self.reports = [], False, 0
        # Each of a job's files may get the outcome, and a copy that quotes the log's last lines says most.
        says_more = (
            evidence.outcome and best.outcome and "\n" in evidence.message and "\n" not in best.message
        )
        if observation.weight <= self.best.weight or says_more:
            if not evidence.record:
                text = {"record": best.record, "before": best.before, "user_frame": best.user_frame}
                observation = structs.replace(observation, evidence=structs.replace(evidence, **text))
            self.after = self.after if observation.place[1:] == self.best.place[1:] else ()
            self.best = observation
        if evidence.role == self.best.evidence.role:
            self.reports += evidence.count * (evidence.strength == "deadly")
            if evidence.rank is not None and not evidence.rank_is_guess and not self.ranks_are_sure:
                self.ranks, self.ranks_are_sure = [], True
            if self.ranks_are_sure and evidence.rank_is_guess:
                return
            self._add_rank(observation.rank)

    def _add_rank(self, rank: int | None) -> None:
        if rank is not None and len(self.ranks) < MAX_MEMBERS:
            index = bisect.bisect_left(self.ranks, rank)
            if self.ranks[index : index + 1] != [rank]:
                self.ranks.insert(index, rank)


class OpenIncident(Struct, omit_defaults=True):
    id: str
    last_time: float  # This is the time of its latest evidence.
    touched: float  # This and the next two use the ledger's clock.
    confirmed_at: float | None = None
    reported_at: float | None = None  # This is when it was counted, which happens once.
    backlog: bool = True  # This holds until something that ends a job is read outside the backlog.
    candidates: dict[str, CauseCandidate] = field(default_factory=dict, name="leads")
    sources: dict[str, SourceStatus] = {}
    attempts: dict[str, int] = {}  # The key is the pod, since each pod counts its own restarts.
    restarted_at: float | None = None
    recovered_at: float | None = None
    began: LogTime | None = None  # This is the time of its first evidence that is more than a hint.
    checkpoint: LogTime | None = None  # This is the last checkpoint before `began`.
    previous_failure: float | None = None  # Work lost before this time belongs to the previous incident.
    fault: Observation | None = None  # The kernel of one of the job's nodes logged this just before.
    bystanders: set[int] = set()  # A launcher listed these ranks among the other failures.
    setback: Setback = field(default_factory=Setback)
    work: WorkCounts = field(default_factory=WorkCounts)
    # The rest is what diagnose/lifecycle.py weighs, and what it concluded.
    outcome: Outcome | None = None  # This is always a failure.
    has_verdict: bool = False  # Something other than the trainer's own text says that a process died.
    writers: dict[str, float] = {}  # Each failing source's writer was last seen alive then, or at 0 never.
    has_lost_a_writer: bool = False
    position: Progress | None = (
        None  # This was the job's progress when the incident began, if it only ever grows.
    )
    went_on: bool = False  # The job has shown a first sign of life since the latest error.
    reopened: set[str] = set()  # These sources have printed their opening words again.
    exited: set[str] = set()  # These sources have had an exit line from every wrapper.
    rerun: int = 0
    opened_at: float | None = None  # Its first evidence that is more than a hint was read at this time.
    basis: Basis = "text"
    reason: str = ""

    @property
    def is_certain(self) -> bool:
        """Tell whether a process is known to have died, so that going on cannot mean having survived."""
        return self.has_verdict or self.confirmed_at is not None

    @property
    def is_over(self) -> bool:
        return self.restarted_at is not None or self.recovered_at is not None

    @property
    def looks_deadly(self) -> bool:
        return any(candidate.evidence.strength == "deadly" for candidate in self.candidates.values())

    @property
    def is_reportable(self) -> bool:
        return any(candidate.evidence.strength != "hint" for candidate in self.candidates.values())

    @property
    def has_ended_a_launch(self) -> bool:
        """Tell whether a launcher gave its verdict, or ranks that only a launcher starts have died."""
        return self.is_certain and any(
            candidate.ranks_are_sure or candidate.evidence.role == "wrapper"
            for candidate in self.candidates.values()
        )

    @property
    def has_stepped(self) -> bool:
        return self.went_on or "resumed" in self.sources.values()

    @property
    def was_logged(self) -> bool:
        """Tell whether a logger's error stood before each traceback that looks deadly."""
        return all(x.evidence.was_logged for x in self.candidates.values() if x.evidence.strength == "deadly")

    def with_trait(self, trait: Trait) -> list[CauseCandidate]:
        return [each for each in self.candidates.values() if each.evidence.kind.has(trait)]

    def add(self, observation: Observation, backlog: bool, now: float) -> None:
        evidence = observation.evidence
        if evidence.strength != "hint":
            self.backlog &= backlog
            self.opened_at = self.opened_at or now
            if len(self.writers) < MAX_MEMBERS:
                self.writers.setdefault(observation.source, 0.0)
            self.went_on &= not evidence.count
        self.has_verdict |= evidence.strength == "deadly" and not evidence.is_tentative
        self.outcome = evidence.outcome or self.outcome
        self.touched = now
        if (
            evidence.role == "bystander"
            and observation.rank is not None
            and len(self.bystanders) < MAX_MEMBERS
        ):
            self.bystanders.add(observation.rank)
        self.work.add(evidence.message, observation.rank)
        self.last_time = max(self.last_time, evidence.time)
        if observation.source in self.sources or len(self.sources) < MAX_MEMBERS:
            self.attempts.setdefault(observation.pod or "", observation.attempt)
            if (evidence.strength != "hint" and evidence.count) or observation.source not in self.sources:
                self.sources[observation.source] = "failing"
        self.candidates.setdefault(evidence.kind.id, CauseCandidate(observation, observation.place)).add(
            observation
        )
        if len(self.candidates) > MAX_CANDIDATES:
            del self.candidates[max(self.candidates, key=self._expendability)]

    def add_contexts(self, reading: Reading) -> bool:
        """Take the lines that followed each candidate, and tell whether there were any."""
        after = {context.line: context.after for context in reading.findings.contexts}
        own = [
            x
            for x in self.candidates.values()
            if x.best.source == reading.source and x.evidence.line in after
        ]
        for candidate in own:
            candidate.after = after[candidate.evidence.line]
        return bool(own)

    def _expendability(self, class_id: str) -> tuple[int, bool, Place]:
        best = self.candidates[class_id].best
        return (_STRENGTH_ORDER[best.evidence.strength], best.evidence.outcome is None, best.place)
