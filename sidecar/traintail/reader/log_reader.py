"""A log reader turns one source's bytes into findings, which do not depend on how the bytes were cut."""

import contextlib
from collections import Counter
from collections.abc import Callable, Iterator

from traintail.classify.classifier import Classifier
from traintail.classify.redact import presentable
from traintail.model import Findings, Outcome
from traintail.reader import snapshots
from traintail.reader.block_reader import BlockReader
from traintail.reader.outcomes import VANISHED
from traintail.reader.progress_tracker import ProgressTracker
from traintail.reader.snapshots import ReaderState

# After so many seconds of quiet it gives out a record that has its exception, an unended line, and all else.
_RECORD_WAIT, _LINE_WAIT, _LAST_WAIT = QUIET_WAITS = (2.0, 5.0, 60.0)
MAX_HELD = 5000  # Past this `held`, a caller should `take`.
_STDIO_BUFFER = 4096


class LogReader:
    """A reader raises the parser's faults. If `on_fault` is set, it calls that and skips the text instead."""

    def __init__(self, classifier: Classifier, snapshot: bytes | None = None) -> None:
        self._state = snapshots.decode(snapshot) if snapshot else ReaderState.new()
        self.on_fault: Callable[[str], None] | None = None
        self._earlier_progress = 0  # Earlier files had so many lines of progress.
        self._counters: Counter[str] = Counter()
        self._progress = ProgressTracker(self._state.progress)
        self._blocks = BlockReader(classifier, self._state.blocks, self._counters, self._progress)

    @property
    def classifier(self) -> Classifier:
        return self._blocks.classifier

    @classifier.setter
    def classifier(self, classifier: Classifier) -> None:
        self._blocks.classifier = classifier

    @property
    def held(self) -> int:
        """Count the tallies and timeline entries that `take` would give."""
        return len(self._blocks.collector)

    @property
    def line(self) -> int:
        """Count the lines that have ended in this file."""
        return self._state.blocks.lines

    def has_understood_from(self, line: int) -> bool:
        """Tell whether the parser has read an exception or progress from this line on."""
        progress = self._state.progress.latest
        is_new = self._state.progress.number > self._earlier_progress
        return self._blocks.exception_line >= line or (
            is_new and progress is not None and progress.line > line
        )

    def feed(self, data: bytes, at: float) -> None:
        """Read more bytes. `at` is when they were written, as well as the caller knows."""
        state = self._state
        state.bytes_read += len(data)
        state.last_at, state.idle_stage = at, 0
        with self._reporting_faults(data):
            self._read(state.framer.feed(data))

    def idle(self, quiet_seconds: float) -> None:
        state = self._state
        stage = sum(quiet_seconds >= wait for wait in QUIET_WAITS)
        if stage <= state.idle_stage:
            return
        state.idle_stage = stage
        # A file that ends on a buffer's edge is most likely in the middle of a line.
        line_wait = _LINE_WAIT if state.bytes_read % _STDIO_BUFFER else _LAST_WAIT
        with self._reporting_faults():
            if quiet_seconds >= line_wait:
                self._read_unfinished(only_if_hit=quiet_seconds < _LAST_WAIT)
            if quiet_seconds >= _LAST_WAIT:
                self._blocks.assembler.close_all()
            elif quiet_seconds >= line_wait or not state.framer.has_unfinished:
                self._blocks.assembler.give_unfinished()
            self._blocks.collect()

    def finish(self) -> None:
        with self._reporting_faults():
            self._read_unfinished(only_if_hit=False)
            self._blocks.assembler.close_all()
            self._blocks.collect()
            self._progress.finish()

    def end(self, outcome: Outcome, at: float) -> None:
        """Add how the writer ended, as told from outside the log. Call this after its last text."""
        self.finish()
        blocks = self._state.blocks
        blocks.wrapper.is_running = False
        with self._reporting_faults():
            last_line = max(blocks.lines + (blocks.line_start is not None), 1)
            self._blocks.end(outcome, at, last_line, blocks.context.decode(errors="replace"))

    def lose_writer(self, at: float) -> None:
        """Note that the writer has gone. That is a death if it had promised an exit line and wrote none."""
        self.finish()
        if self._state.blocks.wrapper.is_running:
            self.end(VANISHED, at)

    def skip_lines(self, count: int) -> None:
        """Number later lines as if so many had been read, without counting those."""
        self._state.blocks.lines += count
        self._state.lines_reported += count

    def turn_to_next_file(self) -> bytes:
        """Follow a rotation, after `take`. Return a snapshot for any late text in the file that is left."""
        state, left = self._state, ReaderState.new()
        left.blocks.lines = left.lines_reported = state.lines_reported
        state.lines_reported -= state.blocks.lines
        state.blocks.lines = state.bytes_read = self._blocks.exception_line = 0
        self._earlier_progress = state.progress.number
        return snapshots.encode(left)

    def take(self) -> Findings:
        state = self._state
        lines = state.blocks.lines + (state.blocks.line_start is not None)
        new_lines, state.lines_reported = lines - state.lines_reported, lines
        findings = self._blocks.collector.take(new_lines)
        with self._reporting_faults():
            self._progress.report(findings, lines)
            findings.contexts = self._blocks.later_lines.take()
        return findings

    def take_counters(self) -> dict[str, int]:
        self._counters["lines_clipped"] += self._state.framer.clipped
        self._state.framer.clipped = 0
        counters = dict(+self._counters)
        self._counters.clear()
        return counters

    def snapshot(self) -> bytes:
        """Return all that a new reader needs to go on from here. Call `take` first."""
        self._state.blocks.assembler = self._blocks.assembler.state()
        return snapshots.encode(self._state)

    def _read_unfinished(self, *, only_if_hit: bool) -> None:
        framer = self._state.framer
        if framer.undecoded:
            self._read(framer.feed(b"", force=True))
        block = framer.unfinished()
        is_wanted = self.classifier.block_scanner.line_ends(block.replace(b"\r", b"\n"))
        if is_wanted or self._blocks.assembler.open or not only_if_hit:
            framer.drop_unfinished()
            self._read(block)

    def _read(self, text: bytes) -> None:
        if text:
            self._blocks.read(text, self._state.last_at)

    @contextlib.contextmanager
    def _reporting_faults(self, data: bytes = b"") -> Iterator[None]:
        lines = self._state.blocks.lines
        try:
            yield
        except Exception as error:
            if self.on_fault is None:
                raise
            self._blocks.skip_to(lines + data.count(b"\n"))
            self._counters["parse_errors"] += 1
            self.on_fault(presentable(repr(error))[:200])  # It may quote the log.
