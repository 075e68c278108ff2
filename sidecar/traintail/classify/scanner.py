"""Looking for many needles in one pass, with Vectorscan."""

from collections.abc import Sequence

import hyperscan

from traintail import compiled

if compiled.IS_BUILT:
    from traintail.compiled.hits import LineEnds as CompiledLineEnds


def compile_needles(needles: Sequence[str], *, exact_case: Sequence[str] = (), once: bool = False) -> bytes:
    """A database in its stored form. Raises ValueError for a needle that Vectorscan refuses."""
    flags = hyperscan.HS_FLAG_SINGLEMATCH if once else 0
    expressions = [needle.encode() for needle in [*needles, *exact_case]]
    database = hyperscan.Database(mode=hyperscan.HS_MODE_BLOCK)
    try:
        database.compile(
            expressions=expressions,
            ids=list(range(len(expressions))) if once else [0] * len(expressions),
            flags=[flags | hyperscan.HS_FLAG_CASELESS] * len(needles) + [flags] * len(exact_case),
        )
    except hyperscan.error as error:
        raise ValueError(str(error)) from None
    return bytes(hyperscan.dumpb(database))


class LineEnds:
    """Takes the matches in these lines after one more line break."""

    def __init__(self, lines: bytes) -> None:
        self._lines = lines
        self.found: list[int] = []

    def add(self, _id: int, _start: int, end: int, _flags: int, _context: object) -> None:
        self.found.append(self._lines.index(10, end - 2))


class Scanner:
    """For one thread at a time. Raises ValueError for a database made on another kind of processor."""

    def __init__(self, stored: bytes) -> None:
        try:
            self._database = hyperscan.loadb(stored, hyperscan.HS_MODE_BLOCK)
            self._database.scratch = hyperscan.Scratch(self._database)
        except hyperscan.error as error:
            raise ValueError(str(error)) from None

    def line_ends(self, lines: bytes) -> list[int]:
        """In order, the ends of the lines that hold a needle. One may begin with the line break before."""
        ends = CompiledLineEnds(lines) if compiled.IS_BUILT else LineEnds(lines)
        self._database.scan(b"\n" + lines, ends.add)
        return sorted(dict.fromkeys(ends.found))  # Unlike a set, it keeps them nearly in order.

    def found(self, text: bytes) -> list[int]:
        """Which needles are in the text."""
        found: list[int] = []
        add = found.append
        self._database.scan(text, lambda index, _start, _end, _flags, _context: add(index))
        return found
