"""This module parses the paths that the user gave, and decides which files below them are logs."""

import functools
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from traintail.sources.names import Exists, is_own_state, looks_like_log, may_hold_logs, none_exist, unrotated

_WILDCARD = re.compile(r"[*?[]")
Patterns = frozenset[tuple[str, ...]]  # These are the rests of globs below a folder; () takes all its logs.


@dataclass(frozen=True)
class Root:
    """A root is a given path, cut where its wildcards begin. Links are followed only within `named`."""

    given: str
    named: str
    glob: tuple[str, ...] = ()

    @property
    def key(self) -> str:
        """Return the name under which the state remembers this root."""
        return os.fsencode(os.path.join(os.path.abspath(self.named), *self.glob)).hex()

    @classmethod
    def parse(cls, given: str) -> "Root":
        path = os.path.expanduser(given)
        if not _WILDCARD.search(path) or os.path.lexists(path):
            return cls(given, path)
        parts = path.split("/")
        first = next(index for index, part in enumerate(parts) if _WILDCARD.search(part))
        named = "/".join(parts[:first]) or ("/" if first else "")
        return cls(given, named, tuple(part for part in parts[first:] if part))


@dataclass(frozen=True)
class Selection:
    include: Sequence[str] = ()
    exclude: Sequence[str] = ()

    def below(self, folder: str, patterns: Patterns) -> Patterns:
        """Return the patterns that apply inside a subfolder, which are none if it is not to be entered."""
        name = os.path.basename(folder)
        if _matches(folder, self.exclude):
            return frozenset()
        usual = bool(self.include) or may_hold_logs(name)
        left: set[tuple[str, ...]] = set()
        for pattern in _with_empty_stars(patterns):
            if not pattern or pattern[0] == "**":
                left.update([pattern] if usual else [])
            elif fnmatchcase(name, pattern[0]):
                left.add(pattern[1:])
        return frozenset(left)

    def is_excluded(self, folder: str, name: str) -> bool:
        return is_own_state(name) or bool(self.exclude and _matches(os.path.join(folder, name), self.exclude))

    def live_name(
        self, folder: str, name: str, patterns: Patterns, exists: Exists = none_exist
    ) -> str | None:
        """Return the name of the log that this file is, or is a rotation of. Return None if it is neither."""
        live = unrotated(name, exists)
        if self.is_excluded(folder, name) or (live != name and self.is_excluded(folder, live)):
            return None
        if live != name and self.picks(folder, live, patterns):
            return live
        return self.log_of(name, exists) if self.picks(folder, name, patterns) else None

    def picks(self, folder: str, name: str, patterns: Patterns) -> bool:
        if (name,) in patterns and not _WILDCARD.search(name):
            return True
        for pattern in _with_wildcards(patterns):
            if pattern in ((), ("*",)):
                path = os.path.join(folder, name)
                if _matches(path, self.include) if self.include else looks_like_log(name):
                    return True
            elif len(pattern) == 1 and pattern[0] != "**" and fnmatchcase(name, pattern[0]):
                return True
        return False

    @staticmethod
    def log_of(name: str, exists: Exists = none_exist) -> str:
        """Return the name of the log for a file that was asked for by its own name."""
        live = unrotated(name, exists)
        return live if looks_like_log(live) else name.removesuffix(".gz") or name


@functools.lru_cache(maxsize=64)
def _with_wildcards(patterns: Patterns) -> Patterns:
    """Return the patterns without the plain names, of which a shell's glob may have given thousands."""
    return _with_empty_stars(frozenset(p for p in patterns if len(p) != 1 or _WILDCARD.search(p[0])))


def _with_empty_stars(patterns: Patterns) -> Patterns:
    """Add each pattern without its leading `**`, since that may stand for no folder at all."""
    shorter = frozenset(pattern[1:] for pattern in patterns if pattern[:1] == ("**",))
    return patterns | _with_empty_stars(shorter) if shorter else patterns


def _matches(path: str, globs: Sequence[str]) -> bool:
    """Match each glob against the name or, if the glob has a slash, against the end of the path."""
    return any(
        fnmatchcase(path, glob if glob.startswith("/") else "*/" + glob)
        if "/" in glob
        else fnmatchcase(os.path.basename(path), glob)
        for glob in (glob.rstrip("/") for glob in globs)
    )
