"""The block reader parses the segments that the block scan hit, and those that an open record may claim."""

from collections import Counter

from traintail.classify.classifier import Classification, Classifier
from traintail.classify.redact import presentable
from traintail.logging_setup import PREFIX
from traintail.model import Checkpoint, Mark, Outcome, Progress
from traintail.outcome_text import described
from traintail.parse.assembler import Assembler
from traintail.parse.clocks import last_clock
from traintail.parse.formats.records import TRACEBACK_HEADERS
from traintail.parse.formats.wrapper import WRAPPER_LINES
from traintail.parse.limits import MAX_LINE_BYTES, clip_line
from traintail.parse.lines import Line, lines_of
from traintail.parse.milestones import Milestone, checkpoint_of, milestone_of
from traintail.parse.prefixes import strip_prefixes, time_of
from traintail.parse.record import ChainedException, Record, record_of
from traintail.parse.steady_prefixes import SteadyPrefixes
from traintail.parse.tracebacks import CUT_OFF
from traintail.reader.block import NO_BLOCK, Block
from traintail.reader.collector import Collector
from traintail.reader.conditions import bears_on_conditions
from traintail.reader.cursor import Cursor
from traintail.reader.last_lines import complaint_before, last_lines
from traintail.reader.later_lines import LaterLines
from traintail.reader.line_cache import CachedLine, LineCache, cache_for
from traintail.reader.opening import opening_of
from traintail.reader.outcomes import outcome_of_line
from traintail.reader.progress_tracker import ProgressTracker
from traintail.reader.quotations import without_quoted_progress
from traintail.reader.recovery import RecoveryDetector
from traintail.reader.state import BlockState

_CHECKPOINT_BYTES = 2000


class BlockReader:
    def __init__(
        self, classifier: Classifier, state: BlockState, counters: Counter[str], progress: ProgressTracker
    ) -> None:
        self._progress = progress
        self.classifier, self.state, self._counters = classifier, state, counters
        self.assembler = Assembler(state.assembler, counters)
        self.collector = Collector(state.collector)
        self.later_lines = LaterLines(state.awaited)
        self.exception_line = 0  # The latest exception that was read is in this line.
        self._enter(NO_BLOCK, [])

    def read(self, text: bytes, at: float) -> None:
        state = self.state
        text = without_quoted_progress(text, state, self.classifier.rulebook.progress_patterns)
        block = Block(text, at, state.lines, state.line_start, state.context)
        if state.recovery.opening is None:
            state.recovery.opening = opening_of(text, state.lines, self.classifier.rulebook.progress_patterns)
        self._enter(block, self.classifier.block_scanner.line_ends(block.flat))
        self._read_segments()
        self._detect_recovery_until(len(text))
        self._progress.read_until(len(text))
        self.later_lines.read(text)
        state.lines = self._cursor.number_at(len(text)) - 1
        state.line_start = None if text[-1] == 10 else block.line_start(len(text))
        state.context = block.before(len(text))
        self._enter(NO_BLOCK, [])  # An idle reader must not keep its last block in memory.

    def skip_to(self, lines: int) -> None:
        """Move past a block on which `read` has failed, and which ends after so many lines."""
        self.assembler.open.clear()
        self.assembler.records.clear()
        self.state.lines = lines
        self.state.line_start = None
        self._enter(NO_BLOCK, [])

    def collect(self) -> None:
        """Classify the records that are complete."""
        for record in self.assembler.records:
            if record.kind == "exception" and record.links[-1].head != CUT_OFF:
                self.exception_line = max(self.exception_line, record.links[-1].line)
            if classification := self.classifier.classify(record):
                self._add(record, classification)
        self.assembler.records.clear()

    def end(self, outcome: Outcome, time: float, number: int, before: str) -> None:
        """Add an outcome at the line with this number. `before` is the text that came last."""
        self.assembler.close_all()
        self.collect()
        if outcome.result != "failure":
            self.collector.mark(Mark("finished", time, number, outcome=outcome))
            return
        link = ChainedException(number, described(outcome))
        classification = self.classifier.classify_outcome(outcome, link)
        if classification.kind.role == "wrapper":  # The outcome does not say why, but the command may have.
            link.head, *link.rest = [
                *last_lines(before, self.classifier.rulebook.progress_patterns),
                link.head,
            ]
        record = Record([link], time)
        record.kind, record.before = "exception", before
        self.collector.add_failure(record, classification, outcome, self._reached)
        self._recovery.begin(self._cursor.end + 1, number)
        self._recovery.note_death(is_native=True)

    def stands_alone(self, text: str) -> bool:
        opening = self.state.recovery.opening
        return bool(opening and opening.decode() in text) or self.classifier.stands_alone(text)

    def holds_cause(self, text: str) -> bool:
        return self.classifier.holds_cause(text)

    def _enter(self, block: Block, hits: list[int]) -> None:
        self._block, self._cursor = block, Cursor(block, hits)
        self._progress.enter(block, self.classifier)
        self._recovery = RecoveryDetector(
            self.state.recovery, self.classifier, block, self._cursor, self._progress
        )

    def _add(self, record: Record, classification: Classification) -> None:
        # A record of several lines has restarted the detector already, and a mere hint must not set it back.
        restarts = classification.strength != "hint" or not self.state.recovery.lines_left
        if classification.strength and record.before is None and restarts:
            # A death may be glued to the last progress bar, which is no step after it.
            is_deadly = classification.strength == "deadly"
            self._recovery.begin(
                self._cursor.end + 1 if is_deadly else self._cursor.start, classification.link.line
            )
        if classification.strength == "deadly" and record.before is None:
            self._note_death(self._cursor.segment.decode(errors="replace"), is_native=True)
        if self.collector.is_first_report(classification):
            before = self._before() if record.before is None else record.before
            if complaint := complaint_before(record, before, self.classifier):
                self.collector.add(*complaint, str, self._reached)
        reached = self._progress.at_death if record.fate == "died" and record.text else self._reached
        if quoted := self.collector.add(record, classification, self._before, reached):
            # A record of several lines has been ended by the line at the cursor.
            after = self._cursor.end + 1 if record.before is None else self._cursor.start
            self.later_lines.await_after(quoted.line, after)
        if record.count and bears_on_conditions(classification.kind):
            cursor = self._cursor
            self._progress.note_event(cursor.start, cursor.segment, classification, record.rank, record.time)

    def _read_segments(self) -> None:
        block, cursor, assembler = self._block, self._cursor, self.assembler
        cache = None if self.classifier.block_scanner.hits_every_line else cache_for(self.classifier)
        before, number = self._before, block.lines
        while (
            self._to_next_uncached(cache)
            if cache and not (assembler.open or assembler.is_in_a_sample(number))
            else cursor.to_next_segment()
        ):
            number = self._enter_segment()
            self._counters["lines_clipped"] += len(cursor.segment) > MAX_LINE_BYTES
            for line in self._lines(number):
                if line.text.startswith(PREFIX) and self._read_wrapper_line(line):
                    continue
                is_claimed = bool(assembler.open) and assembler.join(line, self)
                if not is_claimed and cursor.is_hit:
                    is_claimed = assembler.begin(line, block.at, before, self)
                    if not is_claimed and (milestone := milestone_of(line.text)):
                        self._note_milestone(milestone, time_of(line.stamp, block.at), number)
                if assembler.records:
                    self.collect()
                if assembler.logger_went_on:
                    assembler.logger_went_on = False
                    self._mark(Mark("resumed", time_of(line.stamp, block.at), number, detail="went_on"))
                if is_claimed:
                    self._recovery.begin(cursor.end + 1, number)
                    traceback = assembler.open.get(line.stream)
                    if traceback and traceback.frames and self.exception_line:
                        self.exception_line = number  # Its form is understood, even if its end is missing.
                    if traceback and traceback.fate == "died":
                        self._progress.note_death(cursor.start)
                        self._note_death(line.text, is_native=not traceback.has_header)

    def _note_death(self, text: str, *, is_native: bool) -> None:
        state = self.state.recovery
        if state.opening and state.opening.decode() in text:
            state.opening = b""  # These words are part of an error, so they do not show a rerun.
        # Python flushes standard output before a script's traceback, but after that of `python -m`.
        self._recovery.note_death(is_native=is_native, precedes_flush="_run_module_as_main" in text)

    def _read_wrapper_line(self, line: Line) -> bool:
        if not (match := WRAPPER_LINES.match(line.text)):
            return False
        time = time_of(line.stamp, self._block.at)
        if outcome := outcome_of_line(self.state.wrapper, match, time):
            self.end(outcome, time, line.number, self._before())
        else:
            self._mark(Mark("launched", time, line.number, detail="wrapper_started"))
        return True

    def _enter_segment(self) -> int:
        """Note any recovery before the cursor's segment, and return the number of its line."""
        number = self._cursor.number_at(start := self._cursor.start)
        if self._recovery.is_due(start, number):
            self._detect_recovery_until(start)
        return number

    def _lines(self, number: int) -> list[Line]:
        cursor = self._cursor
        text = clip_line(cursor.segment).decode("utf-8", "replace")
        steady = self.state.prefixes
        if steady and (stripped := steady.strip(text)):
            lines = lines_of(stripped.text, number, stripped.stream, stripped.stamp)
            for line in lines:
                line.level = line.level or stripped.level
            if stripped.header_stream and lines:
                self.assembler.move(stripped.header_stream, lines[0])
            return lines
        if cursor.begins_a_line:
            lines = lines_of(text, number)
            if len(lines) > 1 and TRACEBACK_HEADERS.any.match(lines[-1].text):
                self.state.prefixes = steady = steady or SteadyPrefixes()
                steady.note_header(text)
            return lines
        start = self._block.line_start(cursor.start).decode("utf-8", "replace")
        _, outer, stamp = strip_prefixes(start)
        if steady and (stripped := steady.strip(start)):
            outer, stamp = stripped.stream, stripped.stamp
        return lines_of(text, number, outer, stamp)

    def _to_next_uncached(self, cache: LineCache) -> bool:
        """Count the hits that are cached, and stop at the first other. Return False at the block's end."""
        cursor, steady, lead_in = self._cursor, self.state.prefixes, None
        while has_more := cursor.to_next_hit():
            is_plain = cursor.begins_a_line and not (steady and steady.known and self._has_prefix(steady))
            cached = cache.get(cursor.segment) if is_plain else None
            if cached is None or not self._count(cached):
                break
            if cached.lead_in:
                lead_in = (cursor.segment, cursor.start, cached.lead_in)
        if lead_in:  # Only the last one bears on later lines, so no other is parsed.
            stream = lines_of(lead_in[0].decode("utf-8", "replace"), 0)[0].stream
            self.state.assembler.lead_in = (stream, cursor.number_at(lead_in[1]), lead_in[2])
        return has_more

    def _has_prefix(self, steady: SteadyPrefixes) -> bool:
        return steady.is_on(self._cursor.segment.decode("utf-8", "replace"))

    def _count(self, cached: CachedLine) -> bool:
        """Return False, with nothing counted, if the line has to be read after all to begin its tally."""
        time = cached.time_in(self._cursor.segment, self._block.at)
        if cached.event and not self.collector.count_again(cached.event, time):
            return False
        if cached.milestone:
            self._note_milestone(cached.milestone, time, self._enter_segment())
        if cached.evidence:
            line = cached.line_in(self._cursor.segment, self._enter_segment())
            record = record_of(line, line.text, time)
            self._add(record, cached.evidence.about(record.links[0]))
        return True

    def _note_milestone(self, kind: Milestone, time: float, number: int) -> None:
        block, start, clock, saved = self._block, self._cursor.start, None, None
        if kind == "checkpoint":
            clock = last_clock(block.start_of_segment(start)) or last_clock(block.before(start))
            saved = _checkpoint_in(self._cursor.segment)
            self._progress.note_checkpoint(self._cursor.end + 1, saved)
        elif kind == "finished":
            self._progress.note_end_of_run(start)
        elif kind == "restarted":
            self._progress.note_break(start)
        elif kind == "launched":
            # A second start-up banner shows a rerun, even where the log's first message does not recur.
            if self.state.has_launched:
                self._mark(Mark(kind, time, number, detail="opening_repeated"))
            self.state.has_launched = True
        self._mark(Mark(kind, time, number, clock, "trial" if kind == "carried_on" else "", saved=saved))

    def _mark(self, mark: Mark) -> None:
        if self.assembler.open or self.assembler.records:
            self.assembler.give_unfinished()
            self.collect()
        self.collector.mark(mark)

    def _detect_recovery_until(self, end: int) -> None:
        block = self._block
        while found := self._recovery.detect(end):
            (kind, detail), last = found[0], found[1] - 1
            _, _, stamp = strip_prefixes(block.line_start(last).decode(errors="replace"))
            self._mark(Mark(kind, time_of(stamp, block.at), self._cursor.number_at(last), detail=detail))

    def _before(self) -> str:
        return self._block.before(self._cursor.start).decode("utf-8", "replace")

    def _reached(self) -> Progress | None:
        """Return the progress before the error that is being added."""
        self._progress.note_break(self._cursor.start)
        return self._progress.before(self._cursor.start)


def _checkpoint_in(segment: bytes) -> Checkpoint:
    message, step = checkpoint_of(strip_prefixes(segment[:_CHECKPOINT_BYTES].decode(errors="replace"))[0])
    return Checkpoint(presentable(message)[:300], step)
