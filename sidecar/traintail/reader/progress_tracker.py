"""The tracker follows a source's training through every line of progress, however the text was cut."""

import math

from msgspec import structs

from traintail.classify.classifier import Classification, Classifier
from traintail.model import Checkpoint, Findings, Progress, curve_stride
from traintail.parse.clocks import last_clock, seconds_in
from traintail.parse.prefixes import strip_prefixes, time_of
from traintail.parse.trend import trend_of
from traintail.reader.block import NO_BLOCK, Block
from traintail.reader.conditions import ConditionMonitor
from traintail.reader.counters import is_at_planned_end, is_trainings, learn_from
from traintail.reader.progress_lines import MAX_BYTES, Plan, Template, Timer, candidates, templates_for
from traintail.reader.state import ProgressState
from traintail.reader.steady_stretches import LEAST_LINES, stretch_after

_CLOCK_BYTES = 120
_MOST_RESUMPTIONS = 100
_LINES_BETWEEN_LOOKS = 16  # After a look that finds no steady stretch, so many lines are read first.


class ProgressTracker:
    """The block reader moves the tracker along, so it knows the progress at each error and checkpoint."""

    def __init__(self, state: ProgressState) -> None:
        self._state, self._monitor = state, ConditionMonitor(state.conditions)
        self._curve: list[Progress] = []
        self._resumptions: list[Progress] = []
        self._has_moved = self._other_has_moved = False
        self._longest_pause = 0.0
        self._header: bytes | None = None  # The latest line begins so. Its date is read only when needed.
        self._block = NO_BLOCK
        self._next: tuple[int, int] | None = None  # The next candidate segment starts and ends here.
        self._pair: list[bytes] = []  # These are the last two segments that held progress.
        self._position, self._line = 0, 1
        self._stamped: tuple[int, float | None] = (0, None)

    def enter(self, block: Block, classifier: Classifier) -> None:
        self._block, self._scanner, self._templates = (
            block,
            classifier.progress_scanner,
            templates_for(classifier),
        )
        self._position, self._line, self._stamped = 0, block.lines + 1, (0, None)
        self._scan_from(0)

    def read_until(self, position: int) -> None:
        """Read the segments of the block that end before this position."""
        while self._next is not None and self._next[1] < position:
            start, end = self._next
            segment = self._block.flat[start : min(end, start + MAX_BYTES)]
            if isinstance(found := self._templates.of(segment), Template):
                self._read(segment, found, start)
                if self._count(segment) and self._skip_ahead(end, position):
                    continue
            elif found:
                self._add_plan(found)
            self._next = next(self._candidates, None)

    def before(self, position: int) -> Progress | None:
        """Return a copy of the latest progress before a position, which must not be behind an earlier one."""
        self.read_until(position)
        return self._copy()

    def note_break(self, position: int) -> None:
        """Note an error or a restart. The first progress after it tells how long the job was down."""
        self.read_until(position)
        self._state.follows_a_break = True

    def note_death(self, position: int) -> None:
        """Note a line of a traceback, which may be complete only after the next attempt's first steps."""
        self.note_break(position)
        if (latest := self._state.latest) and (self._state.at_death or Progress(0.0)).line != latest.line:
            self._state.at_death = self._copy()

    def at_death(self) -> Progress | None:
        return self._state.at_death

    def note_end_of_run(self, position: int) -> None:
        self.read_until(position)
        self._state.is_certain |= self._state.latest is not None

    def note_checkpoint(self, position: int, saved: Checkpoint) -> None:
        self.read_until(position)
        if saved.step is None and self._state.latest:
            saved.step = self._state.latest.step
        self._monitor.add_checkpoint(saved)

    def note_event(
        self, position: int, segment: bytes, classification: Classification, rank: int | None, time: float
    ) -> None:
        """Pass on an event that bears on the job's conditions."""
        self.read_until(position)
        match, template = classification.match, self._templates.of(segment[:MAX_BYTES])
        here = structs.replace(self._state.latest or Progress(0.0), time=time, line=classification.link.line)
        if match and classification.kind.has("straggler"):
            self._monitor.add_straggler(match.rank, match.node)
        elif match and match.rule.is_users_own:
            self._monitor.declare_nan(here)
        elif not (isinstance(template, Template) and "loss" in template.layout.spans):
            self._monitor.add_nan_message(here, rank)  # A line with a loss is judged as progress instead.

    def finish(self) -> None:
        self._monitor.finish()

    def report(self, findings: Findings, lines: int) -> None:
        """Add what has happened since the last report, if anything."""
        if self._has_moved and (progress := self._copy()):
            progress.lines_after = max(lines - progress.line, 0)
            findings.progress = progress
        stride = curve_stride(self._state.number)
        points = {x.number: x for x in self._curve if x.number == 1 or not x.number % stride}
        points |= {x.number: x for x in self._resumptions}
        findings.earlier_progress = [points[number] for number in sorted(points)]
        if self._has_moved or self._monitor.has_news or findings.tallies:
            findings.conditions = self._monitor.take()
        findings.has_other_progress = self._other_has_moved
        self._curve, self._resumptions, self._longest_pause = [], [], 0.0
        self._has_moved = self._other_has_moved = False
        self._read_clock()

    def _add_plan(self, plan: Plan) -> None:
        state = self._state
        if state.latest and "stage" in plan and plan["stage"] != state.plan.get("stage"):
            self._monitor.start_over(state.latest)
        state.plan |= plan

    def _scan_from(self, position: int) -> None:
        self._candidates, self._pair = candidates(self._scanner, self._block.flat, position), []
        self._next = next(self._candidates, None)

    def _count(self, segment: bytes) -> bool:
        """Number a line and add any point of the curve. Tell whether it is time to look for a stretch."""
        state = self._state
        state.number += 1
        if state.latest and not state.number % curve_stride(state.number):
            self._curve.append(self._point(state.latest))
        self._pair.append(segment)
        if len(self._pair) > _LINES_BETWEEN_LOOKS:
            del self._pair[:-2]
        return len(self._pair) == 2

    def _skip_ahead(self, end: int, limit: int) -> bool:
        """Jump to the end of a steady stretch, if all is well there and no point of the curve lies in it."""
        state, stride = self._state, curve_stride(self._state.number)
        room = stride - state.number % stride
        if room < LEAST_LINES:
            self._pair = self._pair[1:] if stride >= LEAST_LINES else self._pair
            return False
        stretch = stretch_after(self._block.flat, end, limit, self._pair, room)
        if not (stretch and self._monitor.is_calm and all(map(self._is_routine, stretch.last_two))):
            return False
        state.number += stretch.skipped
        self._scan_from(stretch.start)
        return True

    def _is_routine(self, segment: bytes) -> bool:
        template, latest = self._templates.of(segment), self._state.latest
        if not isinstance(template, Template):
            return False
        new = template.layout.progress_in(segment.decode(errors="replace"))
        if latest is None or template.layout.kind == "other":
            return True
        return not _starts_over(latest, new) and (new.loss is None or self._monitor.is_usual(new.loss))

    def _read(self, segment: bytes, template: Template, start: int) -> None:
        state, layout, text = self._state, template.layout, segment.decode(errors="replace")
        new, latest = layout.progress_in(text), state.latest or Progress(0.0)
        if not is_trainings(state, latest, new, layout.kind):
            self._other_has_moved |= new.step != state.other_step
            state.other_step, state.other_bar = new.step, new if layout.kind == "bar" else state.other_bar
            return
        has_own_step = new.step is not None
        if layout.kind == "training":
            learn_from(state, latest, new)
        elif layout.kind == "validation":
            new = Progress(0.0, new.step)
        if layout.kind == "bar" and state.other_bar and new.total_steps == latest.total_steps:
            state.is_certain |= (new.step or 0) > (latest.step or 0) > 0  # It goes on after an inner loop.
        if layout.kind == "bar" and state.line_awaiting_bar:
            self._monitor.correct_step(state.line_awaiting_bar, new.step)
        state.other_bar, state.line_awaiting_bar = None, 0
        if new.step and new.step + 1 == latest.step and new.epoch in (None, latest.epoch):
            new.step = latest.step  # A bar or a slower rank may be one step behind.
        is_new_step = has_own_step and new.step != latest.step
        is_new = is_new_step or _differs(new.epoch, latest.epoch) or _differs(new.loss, latest.loss)
        is_new = is_new or _differs(new.total_steps, latest.total_steps)
        is_new_loss = new.loss is not None and not (has_own_step and new.step == state.judged_step)
        if not (is_new or is_new_loss):
            return  # A bar was drawn again, or another rank printed the same.
        if _starts_over(latest, new):
            self._monitor.start_over(new)
            state.follows_a_break = True
        timer, seconds = self._time(new, text, template, start)
        if is_new:
            self._move(latest, new, segment)
        if is_new_step and not layout.has_uneven_steps:
            self._monitor.add_step(latest, timer, seconds, new.steps_per_second)
        if new.epoch is not None and not has_own_step and new.loss is None:
            state.judged_step = None
        if is_new_loss and new.loss is not None:
            state.judged_step, state.line_awaiting_bar = latest.step, 0 if has_own_step else latest.line
            self._monitor.add_loss(latest, new.loss, layout)
        elif is_new_step:
            self._monitor.add_step_without_loss(latest, layout)

    def _time(self, new: Progress, text: str, template: Template, start: int) -> tuple[Timer, float]:
        """Give the progress its line and its time, and return the best reading for measuring a step."""
        block, timer = self._block, template.timer
        self._line += block.text.count(10, self._position, start)
        self._position, new.line = start, self._line
        reading = text[template.start : template.end]
        if timer == "stamp":
            new.time = time_of(reading, block.at)
            return timer, new.time
        is_redrawn = block.text[start - 1] == 13 if start else not block.begins_a_line
        if is_redrawn and self._stamped[0] != new.line:  # Only the start of its line can have a stamp.
            stamp = strip_prefixes(block.line_start(start).decode(errors="replace"))[2]
            self._stamped = (new.line, time_of(stamp, block.at))
        new.time = self._stamped[1] or block.at if is_redrawn else block.at
        return timer, new.time if timer == "arrival" else seconds_in(reading)

    def _move(self, latest: Progress, new: Progress, segment: bytes) -> None:
        """Merge a line into the latest progress, since the step, loss and epoch may each have their own."""
        state = self._state
        if state.latest is not None:
            self._longest_pause = max(self._longest_pause, new.time - latest.time)
        if new.step is not None:
            if latest.step is not None and new.step > latest.step:
                latest.stride = new.step - latest.step
            if new.total_steps is not None or new.step > (latest.total_steps or 0):
                latest.total_steps = new.total_steps
            latest.step = new.step
        if new.epoch is not None:
            if latest.epoch is None:
                state.first_epoch = min(new.epoch, 1)
            state.has_partial_epochs |= new.step is None and not new.epoch.is_integer()
            latest.epoch, latest.total_epochs = new.epoch, new.total_epochs or latest.total_epochs
        if new.loss is not None:
            latest.loss = new.loss
        latest.steps_per_second = new.steps_per_second or latest.steps_per_second
        latest.time, latest.line = max(new.time, latest.time), new.line
        state.latest, self._has_moved, self._header = latest, True, segment
        if state.follows_a_break and len(self._resumptions) < _MOST_RESUMPTIONS:
            self._read_clock()
            self._resumptions.append(self._point(latest, 1))
        state.follows_a_break &= new.step is None

    def _read_clock(self) -> None:
        if self._header is not None and self._state.latest:
            self._state.latest.clock, self._header = last_clock(self._header[:_CLOCK_BYTES]), None

    def _copy(self) -> Progress | None:
        self._read_clock()
        if (latest := self._state.latest) is None:
            return None
        point = self._point(latest)
        point.longest_pause, point.is_last = self._longest_pause, is_at_planned_end(self._state, latest)
        return point

    def _point(self, latest: Progress, uncounted: int = 0) -> Progress:
        loss = latest.loss if math.isfinite(latest.loss or 0.0) else None
        return structs.replace(latest, loss=loss, number=self._state.number + uncounted)


def _differs(new: float | None, old: float | None) -> bool:
    return new is not None and new != old and not (old is not None and math.isnan(new) and math.isnan(old))


def _starts_over(latest: Progress, new: Progress) -> bool:
    """Tell whether another run, fold or stage begins, which may have quite another loss and speed."""
    if new.total_steps and latest.total_steps and new.total_steps != latest.total_steps:
        return True
    if latest.epoch is not None and new.epoch is not None and new.epoch < latest.epoch:
        return True
    has_fallen = new.step is not None and latest.step is not None and new.step < latest.step
    return has_fallen and latest.epoch is None and trend_of(latest, new, may_wrap=False) == "earlier"
