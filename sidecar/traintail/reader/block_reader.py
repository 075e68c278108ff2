"""Reading one block: only the segments that the scan hit, and those that an open record may claim."""

import bisect
from collections import Counter

from msgspec import Struct

from traintail.classify.classifier import Classifier
from traintail.model import Mark
from traintail.parse.assembler import Assembler, AssemblerState
from traintail.parse.clocks import last_clock
from traintail.parse.layouts import lines_of_whole
from traintail.parse.limits import MAX_LINE_BYTES, clip_line
from traintail.parse.lines import Line, lines_of
from traintail.parse.milestones import Milestone, milestone_of
from traintail.parse.prefixes import peel_prefixes, time_of
from traintail.parse.shapes import ShapeMemory
from traintail.parse.steps import next_step
from traintail.reader.aftermath import Aftermath
from traintail.reader.block import Block
from traintail.reader.collector import Collector, CollectorState
from traintail.reader.repeats import Repeat, repeats_of
from traintail.reader.streaks import LeadIn, count_streak

_STREAK = 8  # Repeats in a row, after which more are likely.
_NO_BLOCK = Block(b"", 0.0, 0, None, b"")


class BlockState(Struct, omit_defaults=True):
    assembler: AssemblerState
    collector: CollectorState
    aftermath: Aftermath
    lines: int = 0  # That have ended.
    line_start: bytes | None = None  # Of a line that an earlier block began, for its prefixes.
    context: bytes = b""  # The end of the last block.


class BlockReader:
    def __init__(self, classifier: Classifier, state: BlockState, counters: Counter[str]) -> None:
        self.classifier, self.state, self._counters = classifier, state, counters
        self.assembler = Assembler(state.assembler, counters)
        self.collector = Collector(state.collector)
        # The block being read, where its present segment starts, and how far the aftermath has got.
        self._block, self._start, self._watched = _NO_BLOCK, 0, 0
        self._step_end = 0  # Of the next step that the aftermath would meet.
        self._lead_in: LeadIn | None = None  # A repeat's, not yet told to the assembler.

    def hits(self, flat: bytes) -> list[int] | None:
        """Where the segments that hold a needle end; None where every one must be read."""
        scanner = self.classifier.block_scanner
        return None if scanner is None else scanner.line_ends(flat)

    def read(self, text: bytes, at: float) -> None:
        state, open_records = self.state, self.assembler.open
        self._block = block = Block(text, at, state.lines, state.line_start, state.context)
        self._watched = self._step_end = 0
        flat, position, size = block.flat, 0, len(text)
        hits, repeats = self.hits(flat), repeats_of(self.classifier)
        is_hit = set(hits or ()).__contains__
        while position < size:
            if hits is not None and not open_records:
                position = self._skip_to_news(hits, position, repeats)
                if position == size:
                    break
            start, end = position, flat.index(10, position)
            position = end + 1
            if end > start:
                line = self._read_segment(start, end, hits is None or is_hit(end))
                if line and hits is not None:
                    position = self._watched = self.assembler.join_stack(line, text, start, position)
        self._settle_lead_in()
        if state.aftermath.is_watching:
            self._watch_until(size)
        state.lines = block.number_at(size) - 1
        state.line_start = None if text[-1] == 10 else block.line_start(size)
        state.context = block.before(size)
        self._block = _NO_BLOCK

    def pass_over(self, text: bytes) -> None:
        """After `read` has failed on it."""
        self.assembler.open.clear()
        self.assembler.records.clear()
        self.state.lines += text.count(b"\n")
        self.state.line_start, self._lead_in, self._block = None, None, _NO_BLOCK

    def collect(self) -> None:
        """Judges the records that are ready."""
        aftermath = self.state.aftermath
        for record in self.assembler.records:
            judgement = self.classifier.judge(record)
            if judgement is None:
                continue
            # A record of several lines began the watch itself; a mere hint must not put it back.
            is_news = judgement.strength != "hint" or not aftermath.lines_left
            if judgement.strength and record.before is None and is_news:
                aftermath.begin()
            self.collector.add(record, judgement, self._before)
        self.assembler.records.clear()

    def _skip_to_news(self, hits: list[int], position: int, repeats: ShapeMemory[Repeat]) -> int:
        """Counts the hits that are like earlier ones. Gives the start of the first other, or the end."""
        block, index, streak = self._block, bisect.bisect_left(hits, position), 0
        while index < len(hits):
            if streak >= _STREAK:
                counted, lead_in = count_streak(block, hits[index : index + streak], repeats, self.collector)
                self._lead_in = lead_in or self._lead_in
                index, streak = index + counted, 2 * streak if counted == streak else 0
                continue
            start = block.flat.rfind(10, 0, end := hits[index]) + 1
            repeat = repeats.recall(block.text[start:end]) if block.begins_a_line(start) else None
            if repeat is None or repeat.must_be_read or not self._count_repeat(repeat, start, end):
                return start
            index, streak = index + 1, streak + 1 if repeat.is_only_counted else 0
        return len(block.text)

    def _count_repeat(self, repeat: Repeat, start: int, end: int) -> bool:
        block = self._block
        stamp = repeat.stamp and repeat.stamp.match(block.text, start)
        time = time_of(stamp[2].decode(), block.at) if stamp else block.at
        if (event := repeat.event) and not self.collector.count_again(event[0], event[1], time):
            return False
        if repeat.milestone:
            self._start = start
            if self.state.aftermath.is_watching:
                self._watch_until(start)
            self._note_milestone(repeat.milestone, time, block.number_at(start))
        if repeat.lead_in:
            self._lead_in = (end, repeat.lead_in)
        return True

    def _settle_lead_in(self) -> None:
        if self._lead_in:
            block, (end, kind) = self._block, self._lead_in
            start = block.flat.rfind(10, 0, end) + 1
            line = lines_of_whole(block.text[start:end], block.number_at(start))[-1]
            self.state.assembler.lead_in, self._lead_in = (line.stream, line.number, kind), None

    def _read_segment(self, start: int, end: int, is_hit: bool) -> Line | None:
        """Gives its line if that is the whole of it, and a record has claimed it."""
        block, assembler, aftermath = self._block, self.assembler, self.state.aftermath
        self._start = start
        if self._lead_in:
            self._settle_lead_in()
        number, segment = block.number_at(start), block.text[start:end]
        if end - start > MAX_LINE_BYTES:
            segment = clip_line(segment)
            self._counters["lines_clipped"] += 1
        if is_whole := block.begins_a_line(start):
            lines = lines_of_whole(segment, number)
        else:
            _, outer, stamp = peel_prefixes(block.line_start(start).decode(errors="replace"))
            lines = lines_of(segment.decode(errors="replace"), number, outer, stamp)
        if self._watched < start:
            if not aftermath.is_watching:
                self._watched = start
            elif lines:
                self._watch_until(start)
        is_claimed = False
        for line in lines:
            is_claimed = bool(assembler.open) and assembler.join(line, self.classifier.stands_alone)
            if is_hit and not is_claimed:
                is_claimed = assembler.begin(line, block.at, self._before)
                if not is_claimed and (milestone := milestone_of(line.text)):
                    self._note_milestone(milestone, time_of(line.stamp, block.at), number)
            if is_claimed:
                aftermath.begin()
                self._watched = end + 1
            if assembler.records:
                self.collect()
        return lines[0] if is_claimed and is_whole and len(lines) == 1 else None

    def _note_milestone(self, kind: Milestone, time: float, number: int) -> None:
        block, clock = self._block, None
        if kind == "checkpoint":
            clock = last_clock(block.start_of_segment(self._start).decode("latin-1"))
            clock = clock or last_clock(block.before(self._start).decode("latin-1"))
        self._mark(Mark(kind, time, number, clock))

    def _mark(self, mark: Mark) -> None:
        if self.assembler.open or self.assembler.records:
            self.assembler.give_unfinished()
            self.collect()
        self.collector.mark(mark)

    def _watch_until(self, end: int) -> None:
        aftermath, block = self.state.aftermath, self._block
        if aftermath.steps is not None and self._step_end <= self._watched:
            step = next_step(block.text, self._watched, len(block.text))
            self._step_end = step[1] if step else len(block.text) + 1
        is_stepless = aftermath.steps is None or end < self._step_end
        if not (is_stepless and aftermath.passes_quietly(block.text, self._watched, end)):
            while aftermath.is_watching and (turn := aftermath.next_turn(block.text, self._watched, end)):
                kind, self._watched = turn
                _, _, stamp = peel_prefixes(block.line_start(self._watched - 1).decode(errors="replace"))
                self._mark(Mark(kind, time_of(stamp, block.at), block.number_at(self._watched - 1)))
        self._watched = end

    def _before(self) -> str:
        return self._block.before(self._start).decode("utf-8", "replace")
