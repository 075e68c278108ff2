"""Watching what a source prints after an error, to tell whether the job lived."""

from typing import Literal

from msgspec import Struct

from traintail.parse.steps import next_step

# A bar is drawn once more as its process exits, so one step proves nothing.
_STEPS_TO_RESUME = 3
_LINES_TO_CARRY_ON = 200
_FAR_BYTES = 32 << 10


class Aftermath(Struct, omit_defaults=True):
    steps: list[bytes] | None = None  # The different ones seen; None when not looking for them.
    lines_left: int = 0  # Until it has carried on; 0 when not counting.

    @property
    def is_watching(self) -> bool:
        return self.steps is not None or self.lines_left > 0

    def begin(self) -> None:
        self.steps, self.lines_left = [], _LINES_TO_CARRY_ON

    def passes_quietly(self, block: bytes, start: int, end: int) -> bool:
        """Counts lines that hold no step, unless they would bring a turn."""
        if self.lines_left:
            if end - start > _FAR_BYTES or (lines := block.count(10, start, end)) >= self.lines_left:
                return False
            self.lines_left -= lines
        return True

    def next_turn(
        self, block: bytes, start: int, end: int
    ) -> tuple[Literal["resumed", "carried_on"], int] | None:
        """Reads ordinary output up to its first turn, and says where that is."""
        lines, limit = _first_lines(block, start, end, self.lines_left) if self.lines_left else (0, end)
        position = start
        while self.steps is not None and (step := next_step(block, position, limit)):
            # One step a segment, since a line may hold a step, an epoch and a loss.
            position = _segment_end(block, step[1], limit)
            if step[0] not in self.steps:
                self.steps.append(step[0])
            if len(self.steps) == _STEPS_TO_RESUME:
                self.steps, self.lines_left = None, _LINES_TO_CARRY_ON
                return "resumed", position
        if self.lines_left:
            self.lines_left -= lines
            if not self.lines_left:
                return "carried_on", limit
        return None


def _first_lines(block: bytes, start: int, end: int, most: int) -> tuple[int, int]:
    """How many there are, and where the last ends if they are `most`; else `end`."""
    lines = 0
    for near in range(start, end, _FAR_BYTES):
        far = min(near + _FAR_BYTES, end)
        pieces = block[near:far].split(b"\n", most - lines)
        if (lines := lines + len(pieces) - 1) == most:
            return lines, far - len(pieces[-1])
    return lines, end


def _segment_end(block: bytes, position: int, limit: int) -> int:
    end = block.find(b"\n", position, limit) + 1 or limit
    return block.find(b"\r", position, end) + 1 or end
