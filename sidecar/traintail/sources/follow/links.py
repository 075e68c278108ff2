"""This module remembers where the links among the given paths have pointed.

A link such as `latest.log` may be pointed elsewhere while the daemon is down. Nothing would then lead to the
rest of the file that it left.
"""

import contextlib
import os
from collections.abc import Collection, Iterable, Mapping, Sequence

from traintail.mounts import is_within
from traintail.sources.follow.position import Position
from traintail.sources.roots import Root

LINK_PREFIX = "link:"
_MOST_TARGETS = 8


class LinkTargets:
    def __init__(self, stored: Iterable[tuple[str, bytes]]) -> None:
        self._targets = {key: os.fsdecode(value).split("\0") for key, value in stored}  # The latest is last.
        self._known: dict[Root, str] = {}

    def follow(self, real_paths: Mapping[Root, str]) -> dict[str, bytes | None]:
        """Note where the roots lead now, and return what has to be stored."""
        if real_paths == self._known:
            return {}
        self._known, changed = dict(real_paths), dict[str, bytes | None]()
        for root, real in real_paths.items():
            earlier = self._targets.get(key := LINK_PREFIX + root.key, [])
            if real != os.path.abspath(root.named) and earlier[-1:] != [real]:
                self._targets[key] = [*earlier[1 - _MOST_TARGETS :], real]
                changed[key] = os.fsencode("\0".join(self._targets[key]))
        return changed

    def left_unread(self, roots: Sequence[Root], known: Collection[Position]) -> list[tuple[Root, str]]:
        """Return each known log that a link has left, if it has grown since or may hold back a record."""
        left = []
        for root in roots:
            targets = set(self._targets.get(LINK_PREFIX + root.key, ())) - {os.path.realpath(root.named)}
            for position in known if targets else ():
                path = os.fsdecode(position.live_path)
                with contextlib.suppress(OSError):
                    if any(is_within(path, target) for target in targets) and _has_more(position):
                        left.append((root, path))
        return left


def _has_more(position: Position) -> bool:
    return os.lstat(position.path).st_size != position.size or not (position.at_end and position.flushed)
