"""This module opens the files below some paths as one source, at their last committed positions."""

import os
import resource
from collections.abc import Sequence
from dataclasses import dataclass

from traintail.mounts import upwards
from traintail.sources.follow.links import LINK_PREFIX, LinkTargets
from traintail.sources.follow.policy import Policy
from traintail.sources.follow.registry import POSITION_PREFIX, decode_positions
from traintail.sources.follow.tailer import Tailer
from traintail.sources.follow.watch import Watch
from traintail.sources.roots import Root
from traintail.sources.source import PollResult
from traintail.store.database import Database
from traintail.store.reader_state import positions

_SINCE_PREFIX = "since:"
_MAX_OPEN = 4096


@dataclass
class Files:
    tailer: Tailer
    watch: Watch | None
    new_positions: dict[str, bytes | None]  # These say when each new path was first watched.
    links: LinkTargets

    def poll(self, now: float, budget: int, *, final: bool = False) -> PollResult:
        changed = False
        if self.watch:
            changed = self.watch.take_change(self.tailer.discovery.tops)
            self.tailer.has_events = self.watch.covers_all
        polled = self.tailer.poll(now, budget, rescan=changed, everything=final)
        polled.positions |= self.new_positions | self.links.follow(self.tailer.discovery.real_paths)
        self.new_positions = {}
        return polled

    def close(self) -> None:
        self.tailer.close()
        if self.watch:
            self.watch.close()


def open_files(
    paths: Sequence[str], policy: Policy, database: Database, now: float, watch: Watch | None, *, alone: bool
) -> Files:
    """Open the source. If it is `alone`, it inherits the files of paths no longer given, to expire them."""
    roots = [Root.parse(path) for path in paths]
    stored = dict(positions(database, _SINCE_PREFIX))
    new_positions: dict[str, bytes | None] = {}
    since: dict[str, float] = {}
    for root in roots:
        key = _SINCE_PREFIX + root.key
        if key not in stored:
            stored[key] = new_positions[key] = repr(now - policy.head_start).encode()
        real = os.path.realpath(root.named)
        since[real] = min(float(stored[key]), since.get(real, now))
    known = decode_positions(positions(database, POSITION_PREFIX))
    links = LinkTargets(positions(database, LINK_PREFIX))
    for root, path in links.left_unread(roots, known.values()):
        roots, since[path] = [*roots, Root(path, path)], float(stored[_SINCE_PREFIX + root.key])
    if not alone:
        known = {key: each for key, each in known.items() if _is_below(os.fsdecode(each.live_path), since)}
    tailer = Tailer(roots, policy, known, since, now)
    return Files(tailer, watch, new_positions, links)


def descriptors_for_logs() -> int:
    """Raise the limit of open files and return half. The rest is for the server and the database."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 2 * _MAX_OPEN if hard == resource.RLIM_INFINITY else min(2 * _MAX_OPEN, hard)
    if soft != resource.RLIM_INFINITY and soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
    return wanted // 2


def _is_below(path: str, folders: dict[str, float]) -> bool:
    return any(each in folders for each in upwards(path))
