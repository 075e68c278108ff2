"""The assembler joins lines into records. It keeps one record open for each writer, such as a rank."""

from collections import Counter
from collections.abc import Callable

from traintail.logging_setup import PREFIX
from traintail.parse.formats import records as formats
from traintail.parse.formats.encodings import REPEAT_COUNTS
from traintail.parse.headers import own_level
from traintail.parse.limits import MAX_FULL_RECORDS, MAX_OPEN_RECORDS, clip_message
from traintail.parse.lines import Line, rank_of
from traintail.parse.prefixes import Stream, time_of
from traintail.parse.record import Record, record_of
from traintail.parse.state import AssemblerState, restored, stored
from traintail.parse.torchrun_summary import Summary
from traintail.parse.tracebacks import Catalog, Traceback

# A dead rank prints nothing more, so its record is ended by other streams' lines.
_STALE_LINES = 50
_SAMPLE_LINES = 6
_WORDS_OF_AN_ERROR = ("error", "fail", "exception", "retry", "could not", "cannot", "unable", "skip")


def may_be_quoted(line: Line) -> bool:
    """Tell whether the line may be the source line that Python prints below a warning."""
    text = line.text.lstrip(" \t|+")
    if line.level is not None or text.startswith("File "):
        return False
    is_indented = line.text.startswith((" ", "\t"))
    return (is_indented or text.startswith(('"', "'")) or "warn(" in text[:20]) and ".py:" not in text[:300]


def _may_have_a_traceback(warning: str) -> bool:
    """Tell whether a logger may print a caught exception below this warning. Native libraries never do."""
    has_words = any(map(warning[:200].lower().__contains__, _WORDS_OF_AN_ERROR))
    return has_words and not formats.ERRORS_AS_WARNINGS.any.match(warning)


class Assembler:
    def __init__(self, state: AssemblerState, counters: Counter[str]) -> None:
        self._state, self._counters = state, counters
        self.open = {stream: restored(fields) for stream, fields in state.open}
        self.records: list[Record] = []  # These are complete, and the caller removes them.
        self.logger_went_on = False  # An ordinary message followed a logged traceback. The caller resets it.

    def state(self) -> AssemblerState:
        self._state.open = [(stream, stored(traceback)) for stream, traceback in self.open.items()]
        return self._state

    def is_in_a_sample(self, number: int) -> bool:
        lead_in = self._state.lead_in
        return lead_in is not None and lead_in[2] == "sample" and number - lead_in[1] <= _SAMPLE_LINES

    def join(self, line: Line, catalog: Catalog) -> bool:
        """Offer the line to its stream's open record, and tell whether that took it."""
        if traceback := self.open.get(line.stream):
            verdict = traceback.offer(line, catalog)
            if verdict == "taken":
                self._state.unclaimed = 0
                return True
            if verdict == "over":
                self._close(line.stream, line)
        self._state.unclaimed += 1
        if self._state.unclaimed > _STALE_LINES:
            self.close_all()
        return False

    def begin(self, line: Line, at: float, before: Callable[[], str], catalog: Catalog) -> bool:
        """Read a line that joined no record, and tell whether it opened one."""
        text, count = line.text.lstrip(" \t|+"), 1
        if repeated := REPEAT_COUNTS.search(text, 0, len(text)):
            text, count = text[: repeated.start()].removesuffix(" "), int(repeated["count"])
        text = clip_message(text)
        if not text or text.startswith(PREFIX):
            return False
        if self._lead_in(line, 4) == "warning" and may_be_quoted(line):
            return False
        time = time_of(line.stamp, at)
        if warning := formats.PYTHON_WARNINGS.match(text):
            self._state.lead_in = (line.stream, line.number, "warning")
            self.records.append(record := record_of(line, warning["message"], time, count))
            record.kind = record.level = "warning"
            return False
        if line.level in (None, "notice") and formats.SAMPLE_LABELS.any.match(text):
            self._state.lead_in = (line.stream, line.number, "sample")
            return False
        if self._open_traceback(line, text, time, before, catalog):
            return True
        if formats.HARMLESS_LEAD_INS.any.match(text):
            self._state.lead_in = (line.stream, line.number, "harmless")
        elif formats.THREAD_LEAD_INS.any.match(text):
            self._state.lead_in = (line.stream, line.number, "thread")
        elif formats.FATAL_LEAD_INS.any.match(text):
            self._state.lead_in = (line.stream, line.number, "fatal")
        elif not self._read_summary(line, text, time):
            self.records.append(record := record_of(line, text, time, count))
            record.level = line.level or own_level(text)
            record.follows_a_sample = self._lead_in(line, _SAMPLE_LINES) == "sample"
            if record.level == "warning" and _may_have_a_traceback(text):
                self._state.lead_in = (line.stream, line.number, "logged")
            elif record.level == "error" and formats.FATAL_ERRORS.any.match(text):
                record.level = "fatal"
            elif record.level == "error":
                self._state.lead_in = (line.stream, line.number, "error")
        return False

    def give_unfinished(self) -> None:
        """Give out the records that have their exception, and leave them open for more."""
        for traceback in self.open.values():
            if len(traceback.links) > traceback.given and (record := traceback.record()):
                self.records.append(record)
                traceback.given, traceback.has_grown = len(traceback.links), False

    def move(self, old: Stream, line: Line) -> None:
        """Give an open record the writer and the level of this line, which tells more than its first did."""
        if old in self.open and line.stream not in self.open:
            self.open[line.stream] = traceback = self.open.pop(old)
            traceback.level = traceback.level or line.level

    def close_all(self) -> None:
        for stream in list(self.open):
            self._close(stream)

    def _close(self, stream: Stream, next_line: Line | None = None) -> None:
        traceback = self.open.pop(stream)
        self._counters["records_clipped"] += traceback.omitted > 0
        self.logger_went_on |= (
            traceback.follows_error and next_line is not None and next_line.level == "notice"
        )
        if traceback.has_grown and (record := traceback.record()):
            record.after = next_line
            self.records.append(record)

    def _make_room(self) -> bool:
        """Close a record if too many are open, and tell whether the next one must be brief."""
        if len(self.open) < MAX_FULL_RECORDS:
            return False
        oldest = next(iter(self.open))
        has_its_exception = bool(self.open[oldest].links)
        if has_its_exception or len(self.open) >= MAX_OPEN_RECORDS:
            self._counters["records_evicted"] += 1
            # Ranks that print in step come round in turn, so closing the oldest would tear every record.
            self._close(oldest if has_its_exception else next(reversed(self.open)))
        return len(self.open) >= MAX_FULL_RECORDS

    def _lead_in(self, line: Line, within: int) -> str:
        lead_in = self._state.lead_in
        if lead_in and line.number - lead_in[1] <= within and lead_in[0] == line.stream:
            return lead_in[2]
        return ""

    def _read_summary(self, line: Line, text: str, time: float) -> bool:
        summary = self._state.summary or Summary()
        if summary.read(line, text, time, self.records):
            self._state.summary = summary
            return True
        return False

    def _open_traceback(
        self, line: Line, text: str, time: float, before: Callable[[], str], catalog: Catalog
    ) -> bool:
        native, header = formats.NATIVE_CRASHES.match(text), formats.TRACEBACK_HEADERS.any.match(text)
        if not (native or header or formats.FRAMES.any.match(text) or formats.EXCEPTIONS.any.match(text)):
            return False
        stream = line.stream
        if stream in self.open:
            self._close(stream)
        is_brief = self._make_room()
        traceback = Traceback(line.number, time, line.level, "" if is_brief else before(), node=stream.node)
        traceback.is_brief = is_brief
        traceback.rank, traceback.rank_is_guess = rank_of(line)
        # Without a header, it is the rest of one that another process's traceback tore apart.
        if self._lead_in(line, 2 if header else _STALE_LINES) == "harmless":
            traceback.fate = "ignored"
        elif self._lead_in(line, 2) == "fatal":
            traceback.fate = "died"
        elif line.level is None and self._lead_in(line, 1) == "logged":
            traceback.follows_warning = True
        traceback.follows_error = line.level is None and self._lead_in(line, 1) == "error"
        traceback.follows_a_sample = self._lead_in(line, _SAMPLE_LINES) == "sample"
        traceback.spares_the_job = self._lead_in(line, 1) == "thread"
        if "pid=" in stream.process:
            # Ray leaves out the lines that another worker has just printed, and so may leave out the header.
            self._state.workers_log_errors |= bool(header) and line.level == "error"
            traceback.spares_the_job |= self._state.workers_log_errors and (
                line.level == "error" or not header
            )
        if text.startswith("traceback") and (entry := self._state.summary):
            traceback.fate, traceback.is_bystander = "died", not entry.is_root
            traceback.rank, traceback.rank_is_guess, traceback.node = entry.rank, False, entry.host
        if native:
            traceback.open_native(line, text, native.groupdict().get("type"))
        else:
            traceback.offer(line, catalog)
        self.open[stream] = traceback
        self._state.unclaimed = 0
        return True
