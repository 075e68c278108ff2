"""This module reads a trainer's step, epoch, loss and rate from one line."""

import functools
import re
from collections.abc import Sequence
from typing import Any, Literal, cast

import re2

from traintail.logging_setup import PREFIX
from traintail.model import Progress
from traintail.parse.formats.format import Table
from traintail.parse.formats.progress import PLANS, PROGRESS, Spelling
from traintail.parse.formats.records import OTHER_WRITERS
from traintail.parse.headers import strip_header

COUNTERS = ("step", "loss", "epoch")  # A line is progress only if it gives one of these.
FIELDS = (*COUNTERS, "total_steps", "total_epochs", "steps_per_second")
SECONDS = {"seconds_per_step": 1.0, "ms_per_step": 1e-3, "us_per_step": 1e-6}
_RATES = frozenset(["steps_per_second", *SECONDS])
_WHOLE_NUMBERS = ("step", "total_steps", "total_epochs")
_LARGEST = 1e15
_MAX_CHARS = 3000

_LOSS_NAME = re.compile(r"(?<![a-z])([a-z]*+)[_/. -]?$")
_LOSS_ALONE = re.compile(r"(?>(?:[\W\d]|\d+m?s\b|train(?:ing)?_?|total_?)*)loss\W")
_MAIN_LOSSES = ("", "train", "training", "total", "lm", "reduced")
_OTHER_LOSSES = ("val", "valid", "validation", "eval", "test", "dev", "best", "min", "final")
_NOT_TRAINING = re.compile(
    r"(?!\[\d+\]\t)"  # A round of boosting is training, whichever data set it reports on.
    r"(?!\d+/\d+ val_loss)"  # This has the training's step.
    r"[\W\d]*+(?:\w++-)?(?:val|eval|test|sanity|predict|wandb:|resum|restor|load|sav|file \""
    r"|[\w /]{0,30}[(\[](?:val|eval|test)[a-z]*[)\]]|epoch[\d /:|-]+(?:val|eval|test)[a-z]*: +\d+%)"
)
_SUMMARY = re.compile(r'namespace\(|train_runtime|"key": "run_stop"|split["\']: ["\'](?:val|eval|test)')
_MEASUREMENT = re.compile(r"[a-z)\]][\"']? ?[:= ] *[\"\[]?\d+(?:\.\d|e-\d)|:::mllog")
_FILLER = re.compile(r"(?>(?:[\W\d]|starting|train(?:ing)?|of)*)")
_BAD_GRADIENT = re.compile(r"g(?:rad(?:ient)?)?[_ -]?norm[\"']?[ :=]{1,4}[\"']?(?:tensor\()?-?(?:nan|inf)\b")
_ANY_BAR = re.compile(r"(?<!\d)(?P<step>\d{1,15})/\d+ \[\d+:\d\d")
_COUNTED = Table(*[each for each in PROGRESS.formats if not cast(Spelling, each).loose])

Spans = dict[str, tuple[int, int]]
# A `bar` has no caption and may count anything, while an `other` bar is known to count something else.
# A `validation` line may give the training's step, or its own.
Kind = Literal["training", "bar", "other", "validation"]


class Layout:
    """A layout says where a line's numbers are. It serves all lines that differ from it only in digits."""

    def __init__(self, kind: Kind, spans: Spans) -> None:
        self.kind: Kind = kind
        self.spans = spans
        self.has_whole_loss = True  # Otherwise the loss is one term of several, which may well rise.
        self.has_bad_gradient = self.has_uneven_steps = False

    def progress_in(self, text: str) -> Progress:
        """Return the numbers of this line, with the time left at 0. The loss may be NaN or infinite."""
        numbers: dict[str, Any] = {}
        for name, (start, end) in self.spans.items():
            try:
                value = float(text[start:end].replace(",", ""))
            except ValueError:
                continue
            if name in SECONDS:
                numbers["steps_per_second"] = 1 / (value * SECONDS[name]) if value else None
            elif name == "loss" or 0 <= value < _LARGEST:
                numbers[name] = int(value) if name in _WHOLE_NUMBERS else value
        return Progress(0.0, **numbers)


class ProgressLine:
    """This is a line without its prefixes, which may hold progress. The user's `patterns` go before ours."""

    def __init__(self, text: str, patterns: Sequence[str]) -> None:
        self._text = text = text[:_MAX_CHARS]
        self._is_ours = text.startswith(PREFIX)  # `exec` quotes the log in its diagnosis.
        matches = (users_pattern(pattern).search(text) for pattern in patterns)
        self._by_user: Spans = next(filter(None, (_spans(match) for match in matches if match)), {})
        message, self._level, _ = strip_header(text, False)
        self.message_start = text.rfind(message)
        if self._level and _ANY_BAR.search(text, 0, self.message_start) and "oss" not in message:
            # A logger's line is glued to a bar, which has been taken for a part of its header.
            message, self._level, self.message_start = text[: text.find("]") + 1], None, 0
        # This one letter would grow in lower case, and so move all that follows it.
        self._message = message.replace("\N{LATIN CAPITAL LETTER I WITH DOT ABOVE}", "i").lower()
        self._spellings = [cast(Spelling, PROGRESS.formats[i]) for i in PROGRESS.candidates(self._message)]
        self.digits_matter = False  # After `layout`, this tells that other digits might give another one.

    @property
    def is_logged(self) -> bool:
        return self._level is not None

    def position(self) -> str:
        """Return a text that changes as the writer moves on, or an empty one if the line has no counter."""
        if OTHER_WRITERS.any.match(self._message) or self._is_ours:
            return ""  # wandb lists the last epoch, step and loss as a failed process exits.
        epoch, step = self._mention("epoch"), self._mention("step")
        within = step or self._mention("loss")
        return f"{epoch}/{within}" if epoch or within else ""

    def progress(self) -> Progress | None:
        """Return what may be the training's progress, as far as this line alone tells."""
        layout = self.layout()
        return layout.progress_in(self._text) if layout and layout.kind in ("training", "bar") else None

    def layout(self, offset: int = 0) -> Layout | None:
        """Return None if the line holds no progress. So many characters of prefixes came before it."""
        if self._is_ours:
            return None
        if self._by_user:
            return Layout("training", _moved(self._by_user, offset))
        offset += self.message_start
        if layout := self._layout_of_training(offset):
            return layout
        bar = _ANY_BAR.search(self._message)
        return Layout("other", _moved(_spans(bar), offset)) if bar else None

    def _layout_of_training(self, offset: int) -> Layout | None:
        message = self._message
        if _SUMMARY.search(message) or _NOT_TRAINING.match(message):
            return None
        found, used = self._read_spellings()
        counted = [each for each in used if not each.in_prose]
        kind: Kind = "training"
        if "loss" not in found and self._level in ("error", "fatal"):
            return None
        if "loss" not in found and "val_loss" in message:
            kind = "validation"
        elif counted and all(each.bar for each in counted) and found.keys().isdisjoint(("loss", "epoch")):
            kind = "bar"
        if not (counted or self._reads_like_progress(found)):
            return None
        layout = Layout(kind, _moved(found, offset))
        if "loss" in found:
            layout.has_whole_loss = _is_whole_loss(message, message.rfind("loss", 0, found["loss"][0]))
        layout.has_bad_gradient = bool(_BAD_GRADIENT.search(message))
        layout.has_uneven_steps = any(each.uneven for each in used)
        return layout

    def plan(self) -> dict[str, int]:
        """Return the `epochs` and `steps` that the run will have, or the `stage` that it begins."""
        formats = (PLANS.formats[index] for index in PLANS.candidates(self._message))
        matches = filter(None, (each.regex.search(self._message) for each in formats))
        return {str(match.lastgroup): int(match[str(match.lastgroup)].replace(",", "")) for match in matches}

    def _mention(self, counter: str) -> str:
        """Return a counter's value as it is written, even if the line is not the training's progress."""
        if counter in self._by_user:
            return _at(self._text, self._by_user[counter])
        for spelling in self._spellings:
            if counter in spelling.regex.groupindex and (match := _search(spelling.regex, self._message)):
                return match[counter] or ""
        return ""

    def _reads_like_progress(self, found: Spans) -> bool:
        """Judge a line whose counters are all words that prose has too."""
        message = self._message
        if "step" not in found and "epoch" not in found:
            return "loss" in found and bool(_LOSS_ALONE.match(message))
        return "loss" in found or bool(
            _MEASUREMENT.search(message) or _FILLER.fullmatch(_COUNTED.any.sub("", message))
        )

    def _read_spellings(self) -> tuple[Spans, list[Spelling]]:
        """Return the fields, and the spellings that gave a counter."""
        found: Spans = {}
        used = []
        for spelling in self._spellings:
            is_alone = spelling.beside and found.keys().isdisjoint(spelling.beside)
            if spelling.loose or is_alone or spelling.regex.groupindex.keys() <= found.keys():
                continue
            match = _search(spelling.regex, self._message)
            spans = _spans(match) if match else {}
            if spans.keys() <= found.keys() or not self._agree(spans, found):
                continue
            if not (_RATES.isdisjoint(spans) or _RATES.isdisjoint(found)):
                continue
            found = spans | found
            if not spans.keys().isdisjoint(COUNTERS):
                used.append(spelling)
        return found, used

    def _agree(self, spans: Spans, found: Spans) -> bool:
        """A total belongs to its own counter. NeMo gives the step twice, and the total only once."""
        twice = [
            key for key in ("step", "epoch") if key in spans and found.get(key, spans[key]) != spans[key]
        ]
        self.digits_matter |= bool(twice)
        return all(_at(self._message, spans[key]) == _at(self._message, found[key]) for key in twice)


@functools.lru_cache(maxsize=64)
def users_pattern(pattern: str) -> Any:
    options = re2.Options()
    options.log_errors = False
    return re2.compile(pattern, options)


def _spans(match: Any) -> Spans:
    return {name: match.span(index) for name, index in match.re.groupindex.items() if match[index]}


def _moved(spans: Spans, offset: int) -> Spans:
    return {name: (start + offset, end + offset) for name, (start, end) in spans.items()}


def _at(text: str, span: tuple[int, int]) -> str:
    return text[span[0] : span[1]]


def _search(regex: re.Pattern[str], message: str) -> re.Match[str] | None:
    """Find a spelling. Of several losses, choose the one that is named most like the whole training loss."""
    if "loss" not in regex.groupindex:
        return regex.search(message)
    part = None
    for match in regex.finditer(message):
        if _is_whole_loss(message, match.start()):
            return match
        before = _before(message, match.start())
        if part is None and _name_in(before) not in _OTHER_LOSSES and "val_" not in before:
            part = match
    return part


def _is_whole_loss(message: str, start: int) -> bool:
    before = _before(message, start)
    return _name_in(before) in _MAIN_LOSSES and not before.endswith(("val_total_", "val/total_"))


def _before(message: str, start: int) -> str:
    return message[max(start - 24, 0) : start]


def _name_in(before: str) -> str:
    named = _LOSS_NAME.search(before)
    return named[1] if named else ""
