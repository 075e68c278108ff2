"""Counting a flood of repeated lines by shape, which spares Python the work for each."""

from collections import Counter

from traintail.parse.shapes import ZERO_DIGITS, ShapeMemory
from traintail.reader.block import Block
from traintail.reader.collector import Collector
from traintail.reader.repeats import Repeat

LeadIn = tuple[int, str]  # Where a line ends, and its `Repeat.lead_in`.


def count_streak(
    block: Block, ends: list[int], repeats: ShapeMemory[Repeat], collector: Collector
) -> tuple[int, LeadIn | None]:
    """Takes the hits that end here, up to the first that is more than counted. None may begin the block.

    Gives how many it took, and the last that bears on later lines.
    """
    text, find_back = block.text, block.flat.rfind
    # Each with the byte before it, which tells whether it begins a line.
    shapes = [text[find_back(10, 0, end) : end].translate(ZERO_DIGITS) for end in ends]
    counts, known = Counter(shapes), {}
    for shape, repeat in zip(counts, repeats.known_of([shape[1:] for shape in counts]), strict=True):
        if not (shape[0] == 10 and repeat and _can_be_counted(repeat, collector, block.at)):
            del shapes[shapes.index(shape) :]
            counts = Counter(shapes)
            break
        known[shape] = repeat
    for shape, repeat in known.items():
        if repeat.event:
            collector.count_again(*repeat.event, block.at, counts[shape])
    if not any(repeat.lead_in for repeat in known.values()):
        return len(shapes), None
    last = next(index for index in reversed(range(len(shapes))) if known[shapes[index]].lead_in)
    return len(shapes), (ends[last], known[shapes[last]].lead_in)


def _can_be_counted(repeat: Repeat, collector: Collector, at: float) -> bool:
    """Counting none tells whether there is a tally to add to."""
    return repeat.is_only_counted and (repeat.event is None or collector.count_again(*repeat.event, at, 0))
