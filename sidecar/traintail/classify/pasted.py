"""This module finds the messages in a text that someone has pasted from a log."""

import re
from collections.abc import Callable
from typing import NamedTuple

from traintail.classify.classifier import Classifier
from traintail.classify.fingerprint import fingerprint
from traintail.classify.loading import load_classifier
from traintail.classify.rulebook import Rulebook
from traintail.parse.framing import Framer
from traintail.parse.lines import lines_of

_MOST_LINES, _MOST_STARTS = 120, 8
# A search field turns a traceback's line breaks into spaces, and a Python warning follows its file's name.
_TYPE = re.compile(r"(?<![\w.])[A-Za-z_][\w.]{0,200}(?:Error|Exception|Warning|Interrupt)\b")


class Paste(NamedTuple):
    text: str  # Its lines have lost their prefixes and headers.
    fingerprints: list[str]
    classes: list[str]  # These rules know one of its messages.


class PasteReader:
    """This has a classifier of its own, since only one thread may use each. A hub has our catalog's."""

    def __init__(self, rules_in_use: Callable[[], Rulebook] | None = None) -> None:
        self._rules_in_use = rules_in_use
        self._classifier: Classifier | None = None

    def read(self, text: str) -> Paste:
        lines, classifier = _lines_in(text), self._current_classifier()
        messages = _messages_in(lines)
        kinds = (classifier.rule_for(each, is_error) for each in messages for is_error in (True, False))
        fingerprints = {fingerprint(message)[0] for message in messages}
        return Paste("\n".join(lines), sorted(fingerprints), sorted({kind.id for kind in kinds if kind}))

    def _current_classifier(self) -> Classifier:
        rulebook = self._rules_in_use() if self._rules_in_use else None
        if self._classifier is None or (rulebook and rulebook is not self._classifier.rulebook):
            self._classifier = Classifier(rulebook) if rulebook else load_classifier()
        return self._classifier


def _lines_in(text: str) -> list[str]:
    plain = Framer().feed(text.encode(errors="replace") + b"\n", force=True).decode(errors="replace")
    return [line.text.strip() for each in plain.splitlines()[-_MOST_LINES:] for line in lines_of(each, 0)]


def _messages_in(lines: list[str]) -> set[str]:
    """Return each line, and each exception within it."""
    messages = set()
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        for start in {0, *[match.start() for match in _TYPE.finditer(line)][-_MOST_STARTS:]}:
            messages |= (
                {line[start:], f"{line[start:]} {following}"} if line.endswith(":") else {line[start:]}
            )
    return messages - {""}
