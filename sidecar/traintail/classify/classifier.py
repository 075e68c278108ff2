"""The classifier gives a record its class, and says how strongly it suggests that the job failed."""

import functools
import re
from dataclasses import dataclass, replace
from typing import Literal

from traintail.classify.fingerprint import fingerprint, masks_all_digits
from traintail.classify.matcher import Match, Matcher
from traintail.classify.rulebook import Rulebook
from traintail.classify.scanner import Scanner
from traintail.classify.unknown import guessed_category, unknown_class
from traintail.model import FAILING, ClassInfo, Outcome, Severity
from traintail.parse.formats import records as formats
from traintail.parse.milestones import milestone_of
from traintail.parse.progress import ProgressLine
from traintail.parse.record import ChainedException, Record

Strength = Literal["deadly", "suspected", "hint"]

# Before the matched text, these make it advice or prose about an error, and not the error.
_HYPOTHETICAL = re.compile(
    r"(?i)\b(?:if (?:you|this|it|there|the|an?)\b|in case of|to (?:avoid|prevent|fix)"
    r"|(?:may|might|can|could) (?:cause|lead|result|see|get|trigger)"
    r"|(?:will|would) (?:cause|lead|result))|^(?:echo|grep|#|\++|except|raise) "
)
# Before the matched text, these show that it lies within a prompt or a model's output.
_SAMPLE_FIELD = (
    r"(?:prompt|completion|response|answer|question|sample|generation|prediction|output|content)s?"
)
_IN_A_SAMPLE = re.compile(
    rf"""(?i){_SAMPLE_FIELD}["']?(?:: ?|=)\[?(?:"(?:[^"\\]|\\.)*|'(?:[^'\\]|\\.)*)$"""
    r"|\b(?:prompt|completion): [^\d\"']"
)
_HANDLED = re.compile(
    r"(?i)\b(?:retry|retrying|skipping|skipped|falling back|ignoring|recovering|trying again)\b"
)
_GOES_ON = re.compile(
    r"\b(?:continuing|carrying on|proceeding without|falling back|skipping|ignoring|has been caught"
    r"|(?:not found|not installed|not available|unavailable)[,;.] (?:using|will use))\b"
)
_ENDS_A_PROCESS = ("scheduler", "host_memory", "crash")
_LETTERS = re.compile(r"[^\W\d_]{2}")


@dataclass
class Classification:
    kind: ClassInfo
    severity: Severity
    strength: Strength | None  # None means that it is no evidence of a failure.
    link: ChainedException
    fingerprint: str
    template: str
    match: Match | None
    is_tentative: bool = False  # Only its text says that it was deadly.

    def about(self, link: ChainedException) -> "Classification":
        return Classification(
            self.kind, self.severity, self.strength, link, self.fingerprint, self.template, self.match,
            self.is_tentative,
        )  # fmt: skip


class Classifier:
    """A classifier serves one thread at a time.

    Without `prefilter` it is the reference: every line is parsed, every rule is tried and no line is cached.
    """

    def __init__(self, rulebook: Rulebook, *, prefilter: bool = True) -> None:
        self.rulebook = rulebook
        self.block_scanner = Scanner(rulebook.block_database if prefilter else None)
        self.progress_scanner = Scanner(rulebook.progress_database if prefilter else None)
        self._matcher = Matcher(rulebook, prefilter=prefilter)
        self._muted = {rule.kind.id for rule in rulebook.rules if rule.mute}
        self._by_outcome = {key: rule for rule in rulebook.rules for key in rule.outcomes}

    def stands_alone(self, text: str) -> bool:
        """Tell whether a line is a message of its own, and so no part of an exception's."""
        tables = (formats.OTHER_WRITERS, formats.PYTHON_WARNINGS, formats.HARMLESS_LEAD_INS)
        if any(table.any.match(text) for table in tables):
            return True
        if self._has_counter(text) or milestone_of(text) not in (None, "checkpoint"):
            return True
        match = self._matcher.match(text[:1000], is_exception=False)
        if match is None:
            return False
        kind = match.rule.kind
        return kind.severity not in FAILING or (
            kind.category in _ENDS_A_PROCESS and len(match.text_before) < 40
        )

    def holds_cause(self, text: str) -> bool:
        """Tell whether an exception only carries another one in its message."""
        return self._matcher.has_trait(text, "holds_cause", is_exception=True)

    def classify(self, record: Record) -> Classification | None:
        classification = (
            self._classify_exception(record) if record.kind == "exception" else self._classify_line(record)
        )
        if (
            classification is None
            or classification.kind.id in self._muted
            or self._is_quoted(record, classification)
        ):
            return None
        classification.is_tentative = classification.strength == "deadly" and not self._is_sure(
            record, classification
        )
        return classification

    def rule_for(self, message: str, is_error: bool) -> ClassInfo | None:
        """Return the class of the rule that knows a message which has been parsed already."""
        match = self._matcher.match(message, is_exception=is_error)
        if match is None or (match.rule.kind.severity in FAILING and _is_hypothetical(match.text_before)):
            return None
        # A wrapper's or a harmless rule's words may lie within an error that it does not describe.
        is_apt = match.rule.kind.role != "wrapper" and (match.rule.kind.severity in FAILING or not is_error)
        return match.rule.kind if match.rule.file or is_apt else None

    def classify_complaint(self, record: Record) -> Classification | None:
        """Classify a plain line as an error, since its process ended right after it."""
        link = record.links[0]
        if _HANDLED.search(link.head) or _goes_on(link.head) or _is_hypothetical(link.head):
            return None
        match = self._matcher.match(link.head, is_exception=True)
        if match and (match.rule.kind.role != "cause" or match.rule.kind.severity not in FAILING):
            return None
        classification = (
            _known(link, match, "error", "hint") if match else _unknown(link, "Error", "error", "hint")
        )
        return None if classification.kind.id in self._muted else classification

    def classify_outcome(self, outcome: Outcome, link: ChainedException) -> Classification:
        """Find the rule for a failure's reason, or else for its exit code. Muting cannot hide a death."""
        rules = self._by_outcome
        rule = rules.get(outcome.reason) or rules.get(str(outcome.exit_code)) or rules.get("other")
        if rule is None:
            return _unknown(link, "", "fatal", "deadly")
        return _known(link, Match(rule, "", False), "fatal", "deadly")

    def _is_sure(self, record: Record, classification: Classification) -> bool:
        """Tell whether a launcher, a scheduler, the site's own rule or a rank's exception hook says so."""
        if classification.match and classification.match.rule.is_users_own:
            return True
        is_exception = record.kind == "exception"
        if is_exception and record.rank is not None and not record.rank_is_guess and record.level is None:
            return True
        return self._matcher.has_trait(record.links[-1].head, "verdict", is_exception=is_exception)

    def _is_quoted(self, record: Record, classification: Classification) -> bool:
        """Tell whether the record is part of a printed sample. A real crash can follow a prompt, too."""
        if not record.follows_a_sample or record.level is not None:
            return False
        link = record.links[-1]
        if record.kind == "exception":
            later = [*link.rest, record.after.text if record.after else ""]
            return any(formats.SAMPLE_LABELS.any.match(line) for line in later)
        is_progress = ProgressLine(link.head, self.rulebook.progress_patterns).progress() is not None
        return classification.strength != "deadly" and not is_progress

    def ignores_digits(self, line: Record) -> bool:
        """Tell whether the line would be classified in the same way with any other digits in it."""
        text, is_exception = line.links[0].head, _reports_an_error(line)
        return self._matcher.ignores_digits(text, is_exception=is_exception) and masks_all_digits(text)

    def _classify_line(self, record: Record) -> Classification | None:
        link = record.links[0]
        text, level = link.head, record.level
        is_exception = _reports_an_error(record)
        match = self._matcher.match(text, is_exception=is_exception)
        if (
            match
            and match.rule.kind.severity in FAILING
            and match.text_before
            and _is_hypothetical(match.text_before)
        ):
            match = None
        if match and match.text_before and level not in FAILING and _is_in_a_sample(match.text_before):
            return None
        if match is None:
            if level is None or level == "notice" or not _LETTERS.search(text):
                return None
            type_name = text.partition(":")[0] if record.kind == "warning" else ""
            return _unknown(link, type_name, level, _UNKNOWN_LINE_STRENGTH.get(level))
        kind, rule = match.rule.kind, match.rule
        if kind.severity not in FAILING:
            return _known(link, match, kind.severity, None)
        is_mild = (level is not None and not is_exception) or (kind.role == "cause" and _HANDLED.search(text))
        if is_mild and not (kind.role == "ending" or rule.is_users_own):
            return _known(link, match, "warning", "hint")
        if record.fate == "died" or level == "fatal":
            return _known(link, match, kind.severity, "deadly")
        if match.is_for_exceptions:
            # Loggers report many errors that are being retried.
            is_sure = rule.priority >= 0 and kind.role == "cause" and kind.category != "remote"
            return _known(link, match, "error", "suspected" if is_sure or not level else "hint")
        is_deadly = kind.severity == "fatal" and (
            level != "warning" or kind.role == "ending" or rule.is_users_own
        )
        return _known(link, match, kind.severity, "deadly" if is_deadly else "suspected")

    def _classify_exception(self, record: Record) -> Classification | None:
        has_frames = 'File "' in record.text or "Traceback" in record.text
        traceback = record.text if has_frames else ""
        links = [link for link in record.links if not link.wraps_next] or record.links[-1:]
        matched = [(link, self._match_link(link, traceback)) for link in links]
        link, match = _root_link(matched)
        link = _with_rewordings(link, matched)
        if link.user_frame is None:  # A library raised the cause, and the job's code is in a later traceback.
            link = replace(link, user_frame=record.links[-1].user_frame)
        if match and match.rule.kind.severity not in FAILING:
            return _known(link, match, match.rule.kind.severity, None)
        severity: Severity = "error"
        strength: Strength | None = "suspected"
        if record.fate == "ignored":
            severity, strength = "warning", None
        elif record.level == "warning" or (record.level == "notice" and record.fate != "died"):
            severity, strength = "warning", "hint"
        elif record.fate != "died" and (
            record.spares_the_job or (has_frames and _goes_on(_line_before(record)))
        ):
            strength = "hint"  # Had the job died of it, the main thread or the driver would say so.
        elif record.fate == "died" and self._was_caught(record):
            strength = "suspected"
        elif record.fate == "died" or (match and match.rule.kind.severity == "fatal" and not has_frames):
            strength = "deadly"
        if match:
            return _known(
                link, match, match.rule.kind.severity if severity == "error" else severity, strength
            )
        return _unknown(link, link.type, severity, strength, traceback)

    def _was_caught(self, record: Record) -> bool:
        """Tell whether the script caught and printed this traceback, though it looks uncaught."""
        last, line_before, after = record.links[-1], _line_before(record), record.after
        line_after = "" if last.head.endswith(":") else [*last.rest, after.text if after else ""][0]
        return ("ERROR" in line_before and _goes_on(line_before)) or _goes_on(line_after[:200])

    def _has_counter(self, text: str) -> bool:
        return bool(ProgressLine(text[:100], self.rulebook.progress_patterns).position())

    def _match_link(self, link: ChainedException, traceback: str) -> Match | None:
        head = " ".join(link.head.split())
        first = self._matcher.match(head, is_exception=True, traceback=traceback)
        names_a_cause = first and first.rule.priority >= 0 and first.rule.kind.role == "cause"
        # A first line that ends in a colon only introduces the message, so a later one may be more exact.
        if not link.rest or (names_a_cause and not head.endswith(":")):
            return first
        whole = " ".join([head, *" ".join(link.rest).split()])
        later = self._matcher.match(whole, is_exception=True, traceback=traceback)
        if first is None and later is None:  # A terminal may have wrapped it in the middle of a word.
            return self._matcher.match("".join([head, *link.rest]), is_exception=True, traceback=traceback)
        return later if later and (first is None or later.precedence < first.precedence) else first


_UNKNOWN_LINE_STRENGTH: dict[str, Strength] = {"error": "hint", "fatal": "suspected"}


@functools.lru_cache(maxsize=256)
def _is_hypothetical(text: str) -> bool:
    return bool(_HYPOTHETICAL.search(text))


@functools.lru_cache(maxsize=256)
def _is_in_a_sample(text: str) -> bool:
    return bool(_IN_A_SAMPLE.search(text[-2000:]))


def _reports_an_error(line: Record) -> bool:
    """Tell whether the rules' looser `exception_patterns` apply to the line."""
    text = line.links[0].head
    if line.level in FAILING or formats.ERRORS_AS_WARNINGS.any.match(text):
        return True
    return line.level is None and formats.QUOTED_EXCEPTIONS.is_in(text)


def _line_before(record: Record) -> str:
    return (record.before or "").rstrip("\n").rpartition("\n")[2]


def _goes_on(line: str) -> bool:
    return bool(_GOES_ON.search(line.lower()))


def _root_link(links: list[tuple[ChainedException, Match | None]]) -> tuple[ChainedException, Match | None]:
    """Return the first exception that a rule calls a cause, or else the last or what that was raised from."""
    causes = [(link, m) for link, m in links if m and m.rule.kind.role != "wrapper"]
    specific = [(link, m) for link, m in causes if m.rule.priority >= 0 and m.rule.kind.category != "code"]
    if specific:
        return specific[0]
    unwrapped = [(link, m) for link, m in links if not (m and m.rule.kind.role == "wrapper")]
    first_of_last = len(unwrapped) - 1
    while first_of_last > 0 and unwrapped[first_of_last - 1][0].caused_next:
        first_of_last -= 1
    return (causes[:1] or unwrapped[first_of_last:][:1] or links)[-1]


def _with_rewordings(
    root: ChainedException, links: list[tuple[ChainedException, Match | None]]
) -> ChainedException:
    """Add to the cause's message the later exceptions that reword it, often more plainly.

    Those are the ones that were raised `from` it, and the ones that match the same rule.
    """
    position = next(index for index, (link, _) in enumerate(links) if link is root)
    root_match, rewordings, is_explicit = links[position][1], [], root.caused_next
    for link, match in links[position + 1 :]:
        is_alike = match and root_match and match.rule is root_match.rule and link.head != root.head
        if is_alike or (is_explicit and not (match and match.rule.kind.role == "wrapper")):
            rewordings.append(f"Raised as {_subject(link)[:300]}")
        is_explicit = is_explicit and link.caused_next
    if not rewordings:
        return root
    return replace(root, rest=[*root.rest[:4], *rewordings[-2:]])


def _subject(link: ChainedException) -> str:
    """Return the first line, with the next one too if the first says nothing."""
    return f"{link.head} {link.rest[0]}" if link.rest and link.head.endswith(":") else link.head


def _known(
    link: ChainedException, match: Match, severity: Severity, strength: Strength | None
) -> Classification:
    return Classification(match.rule.kind, severity, strength, link, *fingerprint(_subject(link)), match)


def _unknown(
    link: ChainedException, type_name: str, severity: Severity, strength: Strength | None, traceback: str = ""
) -> Classification:
    digest, template = fingerprint(_subject(link))
    category = guessed_category(link, type_name, severity, template, traceback)
    kind = unknown_class(type_name, category, "error" if link.type else severity, digest, template)
    return Classification(kind, severity, strength, link, digest, template, None)
