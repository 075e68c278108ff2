"""A rule in the form that the classifier runs, and that is cached."""

import functools
from typing import Any

import re2
from msgspec import Struct

from traintail.model import ClassInfo

_OPTIONS = re2.Options()
_OPTIONS.log_errors = False
_OPTIONS.never_capture = True  # But for named groups. Finding a group costs several times a match.
_OPTIONS.max_mem = 1 << 20


class Rule(Struct, omit_defaults=True):
    kind: ClassInfo
    file: str = ""  # The user's that made or changed it.
    is_users_own: bool = False  # Not ours to begin with; it goes before all of ours.
    priority: int = 0
    patterns: list[str] = []
    exception_patterns: list[str] = []
    unless: list[str] = []
    frames: list[str] = []
    mute: bool = False


@functools.lru_cache(maxsize=2048)
def compiled(pattern: str) -> Any:
    """RE2, so that no log can make a pattern slow. Few of a catalog's are ever needed."""
    return re2.compile(pattern.encode(), _OPTIONS)
