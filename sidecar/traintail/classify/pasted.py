"""This module finds the fingerprints of the messages in a text that someone has pasted from a log."""

import re

from traintail.classify.fingerprint import fingerprint
from traintail.parse.framing import Framer
from traintail.parse.lines import lines_of

_MOST_LINES, _MOST_STARTS = 120, 8
# A search field turns a traceback's line breaks into spaces, and a Python warning follows its file's name.
_TYPE = re.compile(r"(?<![\w.])[A-Za-z_][\w.]{0,200}(?:Error|Exception|Warning|Interrupt)\b")


def fingerprints_in(text: str) -> list[str]:
    """Return the fingerprint of each line, without its prefixes and header, and of each exception in it."""
    plain = Framer().feed(text.encode(errors="replace") + b"\n", force=True).decode(errors="replace")
    lines = [line.text.strip() for each in plain.splitlines()[-_MOST_LINES:] for line in lines_of(each, 0)]
    messages = set()
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        for start in {0, *[match.start() for match in _TYPE.finditer(line)][-_MOST_STARTS:]}:
            messages |= (
                {line[start:], f"{line[start:]} {following}"} if line.endswith(":") else {line[start:]}
            )
    return sorted({fingerprint(message)[0] for message in messages if message})
