"""This module keeps a comment above the line that it describes.

ruamel.yaml ties a comment to the value before it, so what is appended there would come between the two.
"""

import re
from typing import NamedTuple

from ruamel.yaml import YAML
from ruamel.yaml.tokens import ScalarToken


class _Line(NamedTuple):
    text: str
    is_comment: bool  # A blank line counts as a comment, and a line of a script does not.

    @property
    def indent(self) -> int:
        return len(self.text) - len(self.text.lstrip(" "))


_END = _Line("", False)


def restore_comments(before: str, after: str) -> str:
    """Return `after`, with each comment moved down past the lines that were added below it."""
    old, new = _lines(before), _lines(after)
    old_comments, new_comments = ([i for i, line in enumerate(x) if line.is_comment] for x in (old, new))
    if [old[i] for i in old_comments] != [new[i] for i in new_comments]:
        return after
    places = [(index, 1) for index in range(len(new))]
    for old_index, new_index in zip(old_comments, new_comments, strict=True):
        if subject := _subject(old, old_index):
            places[new_index] = (_find(subject, new, new_index), 0)
    return "".join(new[index].text for index in sorted(range(len(new)), key=places.__getitem__))


def _lines(text: str) -> list[_Line]:
    in_scalar = bytearray(len(text))
    for token in YAML().scan(text):
        if isinstance(token, ScalarToken):
            start, end = token.start_mark.index, token.end_mark.index
            in_scalar[start:end] = b"\1" * (end - start)
    lines = [
        _Line(line[0], line[0].strip()[:1] in ("", "#") and not in_scalar[line.start()])
        for line in re.finditer(r".*\n", text)
    ]
    return [*lines, _END]


def _subject(lines: list[_Line], comment: int) -> _Line | None:
    """Return the line that a comment describes. One that is indented further belongs to the lines above."""
    below = next(index for index in range(comment, len(lines)) if not lines[index].is_comment)
    is_heading = all(line.indent <= lines[below].indent for line in lines[comment:below] if line.text.strip())
    return lines[below] if is_heading else None


def _find(subject: _Line, lines: list[_Line], start: int) -> int:
    """Return the subject's index, or `start` if the subject has changed or another block comes first."""
    for index in range(start, len(lines)):
        line = lines[index]
        if line == subject:
            return index
        is_sibling = line.indent == subject.indent and not line.text.lstrip().startswith("- ")
        if not line.is_comment and (line.indent < subject.indent or is_sibling):
            break
    return start
