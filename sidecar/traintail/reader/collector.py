"""The collector counts classified records by class, and lists evidence and marks in the log's order."""

import re
from collections.abc import Callable

from traintail.classify.classifier import Classification
from traintail.classify.fingerprint import fingerprint
from traintail.classify.redact import presentable
from traintail.classify.shapes import explain_shapes
from traintail.model import MESSAGE_LIMIT, Device, Evidence, Findings, Mark, Outcome, Progress, Role, Tally
from traintail.parse.clocks import last_clock
from traintail.parse.kernel_lines import device_of
from traintail.parse.record import Record
from traintail.reader.state import CollectorState, MultilineMessage

TallyKey = tuple[object, ...]
Reached = Callable[[], Progress | None]

_CONTEXT_LINES = 16
# After such a pause the ledger takes another death for another attempt, so none may merge across it.
_RESEND_SECONDS = 30.0
_MAX_TEXTS_SENT = 32
_MULTILINE_LINES = 4
_OPENING_CHARS, _LEAD_CHARS = 200, 60
_NAMED_RANK = re.compile(
    r"\b(?:on|that process) rank (\d{1,6})\b|(?:^|(?<=Error: ))\[?[Rr]ank[ :=]{0,2}(\d{1,6})[\]:,]"
)


class Collector:
    def __init__(self, state: CollectorState) -> None:
        self.state = state
        self._tallies: dict[TallyKey, Tally] = {}
        self._timeline: list[Evidence | Mark] = []
        self._since_mark: dict[tuple[object, ...], Evidence] = {}

    def __len__(self) -> int:
        return len(self._tallies) + len(self._timeline)

    def is_first_report(self, classification: Classification) -> bool:
        """Tell whether this is the first report since the last mark of a death, and gives no reason."""
        if classification.strength not in ("deadly", "suspected"):
            return False
        firm = {class_id for class_id, strength in self.state.texts_sent if strength != "hint"}
        if classification.kind.has("peer_lost"):  # It may stay open until after the launcher's line.
            return classification.kind.id not in firm
        return classification.kind.role == "wrapper" and not firm

    def take(self, lines: int) -> Findings:
        findings = Findings(lines, list(self._tallies.values()), self._timeline)
        self._tallies, self._timeline, self._since_mark = {}, [], {}
        return findings

    def mark(self, mark: Mark) -> None:
        mark.time = max(mark.time, self.state.last_time)
        if self._timeline and _is_same_checkpoint(self._timeline[-1], mark):
            self._timeline.pop()
        self._timeline.append(mark)
        if mark.kind != "checkpoint":
            self._forget_sent()

    def add(
        self, record: Record, classification: Classification, before: Callable[[], str], reached: Reached
    ) -> Evidence | None:
        """Add a record. Return its evidence if that quotes the log and may be a failure's cause."""
        key, device = tally_key(classification), _device(record, classification)
        if device:
            key += (device,)
        if record.count and not self.count_again(key, record.time, record.count):
            example = presentable(classification.link.head[:2000])[:500]
            self._tallies[key] = Tally(
                classification.kind, classification.fingerprint, classification.template, example,
                classification.severity, record.count, record.time, record.time, device,
            )  # fmt: skip
        evidence = (
            self._add_evidence(record, classification, before, reached) if classification.strength else None
        )
        return evidence if evidence and evidence.record and evidence.strength != "hint" else None

    def add_failure(
        self, record: Record, classification: Classification, outcome: Outcome, reached: Reached
    ) -> None:
        """Add an outcome as evidence of its own, which no other joins."""
        self._forget_sent()
        if classification.kind.role == "wrapper":  # It is an event only if the ledger finds no other cause.
            self._add_evidence(record, classification, str, reached)
        else:
            self.add(record, classification, str, reached)
        evidence = self._timeline[-1]
        assert isinstance(evidence, Evidence)
        evidence.outcome = outcome
        self._forget_sent()

    def count_again(self, key: TallyKey, time: float, count: int = 1) -> bool:
        """Add to an existing tally. Return False, with nothing counted, if there is none for the key."""
        if (tally := self._tallies.get(key)) is not None:
            tally.count += count
            tally.last_time = max(tally.last_time, time)
        return tally is not None

    def _add_evidence(
        self, record: Record, classification: Classification, before: Callable[[], str], reached: Reached
    ) -> Evidence | None:
        state, kind, link = self.state, classification.kind, classification.link
        strength = classification.strength or "hint"
        role: Role = "bystander" if record.is_bystander else kind.role
        rank, is_guess = _rank_of(record, classification)
        if record.time - state.last_time > _RESEND_SECONDS:
            self._forget_sent()
        state.last_time = max(state.last_time, record.time)
        multiline = self._multiline(record, classification)
        device = _device(record, classification)
        key = (kind.id, role, strength, classification.is_tentative, rank, is_guess, device)
        if (like := self._since_mark.get(key)) and like.line <= multiline.line and record.count:
            like.count += record.count
            if like.line == multiline.line:
                like.message = _message(multiline.texts)
            return None
        evidence = Evidence(kind, role, strength, multiline.time, multiline.line, _message(multiline.texts))
        evidence.count, evidence.rank, evidence.rank_is_guess = record.count, rank, is_guess
        evidence.is_tentative, evidence.was_logged = classification.is_tentative, record.follows_error
        evidence.reached = None if strength == "hint" else reached()
        if match := classification.match:
            evidence.explanation, evidence.advice = explain_shapes(
                match.rule, " ".join([link.head, *link.rest])
            )
        named = device or classification.match
        if node := (named.node if named else None) or record.node:
            evidence.node = presentable(node)
        if not record.count or self._is_first_of_its_kind(kind.id, strength):
            context = presentable(before() if record.before is None else record.before)
            lines = list(filter(str.strip, context.split("\n")))
            evidence.before = tuple([line[-300:] for line in lines[-_CONTEXT_LINES:]])
            evidence.record = (record.text and presentable(record.text)) or evidence.message
            evidence.clock = last_clock((context + evidence.message).encode())
            evidence.user_frame = link.user_frame and presentable(link.user_frame)
        if record.count:  # A restated record began before the last mark, so nothing new may join it.
            self._since_mark[key] = evidence
        self._timeline.append(evidence)
        return evidence

    def _multiline(self, record: Record, classification: Classification) -> MultilineMessage:
        state, link, last = self.state, classification.link, self.state.multiline
        text = _around_the_match("\n".join([link.head, *link.rest]), classification)
        if record.kind == "exception":
            return MultilineMessage("", None, state.last_time, link.line, link.line, [text])
        if (
            last
            and (last.class_id, last.rank) == (classification.kind.id, record.rank)
            and link.line - last.last_line <= 1
            and len(last.texts) < _MULTILINE_LINES
            and all(fingerprint(earlier)[0] != classification.fingerprint for earlier in last.texts)
        ):
            last.last_line = link.line
            last.texts.append(text[:MESSAGE_LIMIT])
            return last
        state.multiline = MultilineMessage(
            classification.kind.id, record.rank, state.last_time, link.line, link.line, [text[:MESSAGE_LIMIT]]
        )
        return state.multiline

    def _is_first_of_its_kind(self, class_id: str, strength: str) -> bool:
        sent = self.state.texts_sent
        if (class_id, strength) in sent or len(sent) >= _MAX_TEXTS_SENT * (2 if strength == "deadly" else 1):
            return False
        sent.add((class_id, strength))
        return True

    def _forget_sent(self) -> None:
        self._since_mark.clear()
        self.state.texts_sent.clear()
        self.state.multiline = None


def tally_key(classification: Classification) -> TallyKey:
    return classification.kind.id, classification.fingerprint, classification.severity


def _is_same_checkpoint(last: Evidence | Mark, mark: Mark) -> bool:
    """Tell whether both are checkpoints of the same time. In an old log without timestamps, all are."""
    return last.kind == mark.kind == "checkpoint" and (last.time, last.clock) == (mark.time, mark.clock)


def _device(record: Record, classification: Classification) -> Device | None:
    is_kernels = classification.kind.has("kernel_event")
    return device_of(classification.link.head, record.node) if is_kernels else None


def _around_the_match(text: str, classification: Classification) -> str:
    """Shorten a long message so that it keeps the words by which its rule knew it."""
    start = len(classification.match.text_before) if classification.match else 0
    if len(text) <= MESSAGE_LIMIT or start < MESSAGE_LIMIT // 2:
        return text
    # Redaction comes first, since a cut could part a secret from the word that marks it.
    whole = presentable(text)
    resume = max(start - _LEAD_CHARS - max(len(text) - len(whole), 0), _OPENING_CHARS)
    return f"{whole[:_OPENING_CHARS]} ... {whole[resume:]}"


def _message(texts: list[str]) -> str:
    return presentable("\n".join(texts))[:MESSAGE_LIMIT]


def _rank_of(record: Record, classification: Classification) -> tuple[int | None, bool]:
    """Return the record's rank, and whether that is a guess."""
    if record.rank is not None and not record.rank_is_guess:
        return record.rank, False
    is_launchers = classification.kind.role == "wrapper"
    if classification.match and classification.match.rank is not None:
        return classification.match.rank, is_launchers
    if "ank" in classification.link.head and (named := _NAMED_RANK.search(classification.link.head, 0, 200)):
        return int(named[1] or named[2]), True
    # A launcher's prefix is its own, not the failed worker's.
    return (None if is_launchers else record.rank), True
