"""What must be avoided for every supported Python to give the same results."""

import re
from pathlib import Path

import traintail

POSSESSIVE_GROUP = re.compile(r"\)(?:[*+?]|\{+[\d,]+\}+)\+")


def test_no_pattern_repeats_a_group_possessively():
    """Before 3.11.5, so on Debian 12, `(?:ab?c)*+` keeps what a failed turn took. `(?>(?:ab?c)*)` is right."""
    sources = sorted(Path(traintail.__file__).parent.rglob("*.py"))
    assert len(sources) > 100
    assert [source.name for source in sources if POSSESSIVE_GROUP.search(source.read_text())] == []
