"""This module builds an incident as people and programs see it, in the JSON of `scan` and the API."""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct, field, structs

from traintail.classify.fingerprint import TEMPLATE_CHARS, fingerprint
from traintail.diagnose.cause import choices_for, is_signal_only
from traintail.diagnose.checkpoints import seconds_between
from traintail.diagnose.cost import Cost, cost_of
from traintail.diagnose.faults import FOLLOW_FROM_A_FAULT, host_of
from traintail.diagnose.history import Failure
from traintail.diagnose.job import Job
from traintail.diagnose.open_incident import Basis, CauseCandidate, Observation, OpenIncident
from traintail.diagnose.retry import Retry, may_follow_a_node, retry_of
from traintail.diagnose.suspects import suspects_of
from traintail.model import Blame, Category, ClassInfo, Evidence, Fault, Role
from traintail.parse.kernel_lines import device_of


class Symptom(Struct, kw_only=True):
    class_id: str = field(name="class")
    count: int
    title: str
    role: Role
    message: str
    ranks: list[int]


class Incident(Struct, kw_only=True):
    id: str
    job_id: str
    job: str
    namespace: str
    attempt: int
    time: float
    state: Literal["suspected", "confirmed"]
    class_id: str = field(name="class")
    title: str
    category: Category
    blame: Blame
    rank: int | None
    ranks: list[int]  # These are all the ranks that have the cause.
    pod: str | None
    node: str | None
    message: str
    file: str
    line: int
    advice: str
    count: int  # This counts the cause's events.
    only_symptoms: bool  # No cause is in the logs, so `message` is the best symptom.
    symptoms: list[Symptom]
    record: str
    before: list[str]
    user_frame: str | None
    backlog: bool
    reported_at: float | None  # This is when the incident was counted.
    gpu: str | None = None  # This is a PCI address, if the cause is a line of the kernel log.
    suspects: list[int] = []  # The other ranks may have been waiting for these.
    seconds_since_checkpoint: float | None = None
    gpu_hours_lost: float | None = None
    owner: str | None = None
    basis: Basis = "text"  # Its state rests on this kind of evidence, as `state_reason` explains.
    state_reason: str = ""
    variant: str = ""  # This is the fingerprint of the cause's message.
    fault: Fault | None = None
    explanation: str = ""  # This says what the shapes in the message show.
    # Incidents that an earlier release stored have none of the rest.
    after: list[str] = []  # These lines followed the cause.
    step: int | None = None  # This is the last step that its attempt logged.
    retry: Retry | None = None
    cost: Cost = field(default_factory=Cost)


# This counts the other jobs that the incident's class has lately failed, if all were on its node.
JobsOnNode = Callable[[Incident], int]


def incident_of(incident: OpenIncident, job: Job, jobs_on_node: JobsOnNode) -> Incident:
    """Describe an incident, and enter it in the job's history."""
    choices = choices_for(incident)
    cause = logged_cause = choices[-1].cause
    # A native line has no rank and no frames, but the exception that it explains has.
    explained = choices[0].cause if choices[0].cause.evidence.kind.has("vague") else cause
    reports = [each for each in incident.candidates.values() if _reports_on(each, cause)]
    rank, own = _rank_of(cause if cause.ranks else explained, reports), cause.best
    if fault := node_fault(incident, cause):
        is_same_node = not (own.node and fault.node) or host_of(own.node) == host_of(fault.node)
        is_on_faulty_node = is_same_node and own.evidence.role == "cause"
        cause = CauseCandidate(
            _attributed_to_job(fault, own, is_on_faulty_node), fault.place, fault.evidence.count
        )
        rank, cause.ranks = (rank, logged_cause.ranks) if is_on_faulty_node else (None, [])
    observation, evidence = cause.best, cause.evidence
    only_symptoms = evidence.role in ("symptom", "wrapper", "bystander") and evidence.outcome is None
    _, first_file, first_line = cause.first
    others = sorted((x for x in incident.candidates.values() if x is not cause), key=lambda x: x.first)
    saved, began = incident.checkpoint, incident.began
    since_saved = seconds_between(saved, began) if saved and began else None
    described = Incident(
        id=incident.id,
        job_id=job.id,
        job=job.name,
        namespace=job.namespace,
        attempt=max(observation.attempt, incident.rerun),
        time=own.evidence.time,
        state="suspected" if incident.confirmed_at is None else "confirmed",
        class_id=evidence.kind.id,
        title=_title_of(evidence),
        category=evidence.kind.category,
        blame="unknown" if only_symptoms else evidence.kind.blame,
        rank=rank,
        ranks=cause.ranks,
        pod=observation.pod,
        node=observation.node or next((x.nodes[rank] for x in reports if rank in x.nodes), None),
        message=evidence.message,
        file=observation.file,
        line=first_line if first_file == observation.file else evidence.line,
        advice=evidence.advice or evidence.kind.advice,
        count=cause.count,
        only_symptoms=only_symptoms,
        symptoms=[_symptom(candidate) for candidate in others if _is_a_symptom(candidate)],
        record=evidence.record,
        before=list(evidence.before),
        after=list(cause.after),
        user_frame=evidence.user_frame or explained.evidence.user_frame,
        backlog=incident.backlog,
        reported_at=incident.reported_at,
        gpu=device_of(evidence.message, None).gpu,
        suspects=_suspects(incident, job) if only_symptoms and incident.with_trait("peer_timeout") else [],
        seconds_since_checkpoint=None if since_saved is None else round(since_saved, 1),
        owner=job.owner,
        basis=incident.basis,
        state_reason=incident.reason,
        variant=_variant_of(evidence),
        fault=None if only_symptoms else evidence.kind.fault,
        explanation=evidence.explanation,
    )
    _add_consequences(described, incident, job, evidence.kind, jobs_on_node)
    return described


def _add_consequences(
    described: Incident, incident: OpenIncident, job: Job, kind: ClassInfo, jobs_on_node: JobsOnNode
) -> None:
    """Add the step, the cost and the retry verdict, all of which depend on the job's earlier failures."""
    earlier, reached, resumed = (
        job.history.before(incident.id),
        incident.setback.reached,
        incident.setback.resumed,
    )
    previous = earlier[-1] if earlier else None
    key = f"{reached.at.source}:{reached.at.line}:{reached.at.time}" if reached else ""
    if previous and key in ("", previous.progress_key):
        key, reached = previous.progress_key, None  # This attempt did not get to a step.
    cost, waited = cost_of(incident, reached, previous, sum(job.gpus.values()))
    failure = Failure(
        incident.id,
        described.class_id,
        described.variant,
        step=reached.progress.step if reached else None,
        epoch=reached.progress.epoch if reached else None,
        node=None if described.only_symptoms else described.node,
        was_doubtful=kind.retry_default == "once",
        progress_key=key,
        resumed=resumed.at if resumed else None,
        lost_seconds=None if cost.unsaved_seconds is None else cost.seconds,
        waited_seconds=waited,
    )
    others = jobs_on_node(described) if failure.node and may_follow_a_node(kind) else 0
    described.retry = retry_of(kind, failure, earlier, job_nodes=len(job.nodes), jobs_on_node=others)
    described.step, described.cost, described.gpu_hours_lost = failure.step, cost, cost.gpu_hours
    if incident.is_certain or incident.restarted_at is not None:
        job.history.add(failure)


def retry_without_history(incident: Incident) -> Retry:
    """Give a verdict for an incident that an earlier release stored, by the blame that it has."""
    role: Role = "symptom" if incident.only_symptoms else "cause"
    kind = ClassInfo(incident.class_id, "", incident.category, "error", incident.blame, role, by_rule=True)
    return retry_of(kind, Failure(incident.id, kind.id, "", node=incident.node), [])


def node_fault(incident: OpenIncident, chosen: CauseCandidate) -> Observation | None:
    """A node's kernel logged a hardware fault just before, and the job's error can follow from one."""
    category = chosen.evidence.kind.category
    categories = (
        {x.evidence.kind.category for x in incident.candidates.values()}
        if category == "crash"
        else {category}
    )
    return None if categories.isdisjoint(FOLLOW_FROM_A_FAULT) else incident.fault


def _title_of(evidence: Evidence) -> str:
    """An unknown error is headed by its own type and message, where its class has only the masked form."""
    if evidence.kind.by_rule:
        return evidence.kind.title
    first, *rest = evidence.message.split("\n")
    title = " ".join([first, *rest[: first.endswith(":")]])
    return title if len(title) <= TEMPLATE_CHARS else title[: TEMPLATE_CHARS - 3] + "..."


def _variant_of(evidence: Evidence) -> str:
    """Fingerprint the message's first line, or for an outcome the last line logged before the status."""
    lines = evidence.message.split("\n")
    return fingerprint(lines[-2:][0] if evidence.outcome else lines[0])[0]


def _reports_on(candidate: CauseCandidate, cause: CauseCandidate) -> bool:
    """Tell whether this is a launcher's word on the process that failed, as SIGKILL is for an OOM kill."""
    evidence = candidate.evidence
    is_its_signal = (
        evidence.kind.has("signal_only") and evidence.kind.category == cause.evidence.kind.category
    )
    return evidence.role == "wrapper" or (
        is_its_signal and evidence.role == "cause" and candidate is not cause
    )


def _rank_of(cause: CauseCandidate, reports: list[CauseCandidate]) -> int | None:
    """Return the one rank that has the cause, or None where several have it or it would be a guess."""
    if cause.evidence.role in ("symptom", "ending", "bystander"):
        return None
    sure = {rank for report in reports if report.ranks_are_sure for rank in report.ranks}
    if cause.ranks_are_sure or (cause.ranks and (len(cause.ranks) > 1 or not sure)):
        ranks = set(cause.ranks)
    elif cause.reports > 1 and cause.evidence.role == "cause" and not is_signal_only(cause.evidence):
        ranks = set()
    else:  # One process failed with no prefix to tell its rank, but a launcher may have named it.
        ranks = sure or {rank for report in reports for rank in report.ranks}
    return ranks.pop() if len(ranks) == 1 else None


def _attributed_to_job(fault: Observation, own: Observation, is_on_faulty_node: bool) -> Observation:
    node = (own.node if is_on_faulty_node else None) or fault.node
    return structs.replace(fault, attempt=own.attempt, pod=own.pod if is_on_faulty_node else None, node=node)


def _suspects(incident: OpenIncident, job: Job) -> list[int]:
    victims = {
        rank
        for x in incident.with_trait("peer_timeout") + incident.with_trait("peer_lost")
        for rank in x.ranks
    }
    named = {rank for each in incident.candidates.values() for rank in each.ranks} | set(incident.bystanders)
    return suspects_of(incident.work, victims, named, sum(job.gpus.values()))


def _is_a_symptom(candidate: CauseCandidate) -> bool:
    """A bare exit status is in the verdict already, and says nothing more beside a cause."""
    return candidate.count > 0 and not candidate.evidence.is_bare_status


def _symptom(candidate: CauseCandidate) -> Symptom:
    evidence = candidate.evidence
    return Symptom(
        class_id=evidence.kind.id,
        count=candidate.count,
        title=_title_of(evidence),
        role=evidence.role,
        message=evidence.message[:300],
        ranks=candidate.ranks,
    )
