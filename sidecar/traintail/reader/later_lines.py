"""This module gathers the lines that follow an error, which may come in any later block."""

from traintail.classify.redact import presentable
from traintail.logging_setup import PREFIX
from traintail.model import Context
from traintail.reader.state import AwaitedLines

MOST_LINES, _LINE_CHARS = 10, 300
_MOST_BYTES = 6000
_MOST_AWAITED = 12  # In a flood of errors, only the latest can be the one that ends the job.


class LaterLines:
    def __init__(self, awaited: list[AwaitedLines]) -> None:
        self._awaited = awaited
        self._starts: dict[
            int, int
        ] = {}  # The text for each of these lines begins here in the current block.
        self._grown: dict[int, AwaitedLines] = {}

    def await_after(self, line: int, position: int) -> None:
        if all(each.line != line for each in self._awaited):
            self._awaited.append(AwaitedLines(line))
            self._starts[line] = position
            del self._awaited[:-_MOST_AWAITED]

    def read(self, text: bytes) -> None:
        """Take what each error needs from a block that has been read to its end."""
        for each in self._awaited:
            start = self._starts.get(each.line, 0)
            each.text += text[start : start + _MOST_BYTES - len(each.text)]
            self._grown[each.line] = each
        self._starts.clear()
        self._awaited[:] = [
            x for x in self._awaited if len(x.text) < _MOST_BYTES and len(_lines(x.text)) < MOST_LINES
        ]

    def take(self) -> list[Context]:
        grown, self._grown = list(self._grown.values())[-_MOST_AWAITED:], {}
        texts = ((each.line, presentable("\n".join(_lines(each.text)))) for each in grown)
        return [
            Context(line, tuple(x[:_LINE_CHARS] for x in text.split("\n"))) for line, text in texts if text
        ]


def _lines(text: bytes) -> list[str]:
    """Return whole lines as a terminal shows them. Half a line may have lost the word that marks a secret."""
    shown = (line.rstrip("\r").rpartition("\r")[2] for line in text.decode(errors="replace").split("\n")[:-1])
    # A wrapper's diagnosis only repeats the error, but its exit line says more.
    return [x for x in shown if x.strip() and (PREFIX not in x or f"{PREFIX}exit" in x)][:MOST_LINES]
