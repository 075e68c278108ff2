"""This module walks the given paths for logs. It lists only changed folders, so a rescan is cheap."""

import glob
import os
import stat
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from traintail.sources.names import Exists
from traintail.sources.roots import Patterns, Root, Selection

# A change in the same tick of the filesystem's clock as a listing would leave the folder's time as it was.
_CLOCK_TICK_SECONDS = 2.0


class Found(NamedTuple):
    path: str  # It is absolute, and had no links when it was found.
    live_path: str  # This is the path of the log that the file belongs to.
    shown: str  # This path is for messages, and begins as the user wrote it.
    asked_for: bool  # It is False for a rotation of a file that was named or matched by a glob.


@dataclass
class _Listing:
    version: tuple[int, int, int] | None
    files: dict[str, Found | None] = field(default_factory=dict)
    folders: list[tuple[str, Patterns]] = field(default_factory=list)
    links: list[str] = field(default_factory=list)


class Discovery:
    def __init__(self, roots: Sequence[Root], selection: Selection) -> None:
        self.roots, self._selection = roots, selection
        self._listings: dict[tuple[str, Patterns], _Listing] = {}
        self.found: dict[str, Found] = {}
        self.problems: dict[str, OSError] = {}  # These folders could not be listed.
        self.links: list[str] = []  # These links are named like logs, but are not followed.
        self.real_paths: dict[Root, str] = {}
        self.tops: dict[str, bool] = {}  # Walks begin at these folders, and recurse where it is True.

    def rescan(self, forced: Collection[str] = ()) -> bool:
        """Return whether `found` may have changed. List the `forced` folders whatever their times say."""
        before, self._listings, self.problems = self._listings, {}, {}
        stack = self._starts()
        changed = False
        while stack:
            folder, shown, patterns = stack.pop()
            if (folder, patterns) in self._listings:
                continue
            old = before.get((folder, patterns))
            try:
                listing = self._list(folder, shown, patterns, old, folder in forced)
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError as error:
                self.problems[folder] = error
                listing = old or _Listing(None)  # Its files are unreachable, but not gone.
            changed |= old is None or (listing is not old and listing.files != old.files)
            self._listings[folder, patterns] = listing
            stack += [(os.path.join(folder, n), os.path.join(shown, n), left) for n, left in listing.folders]
        if changed := changed or before.keys() != self._listings.keys():
            files = (file for listing in self._listings.values() for file in listing.files.values() if file)
            self.found = {file.path: file for file in sorted(files, key=lambda file: file.asked_for)}
        self.links = [link for listing in self._listings.values() for link in listing.links]
        return changed

    def _starts(self) -> list[tuple[str, str, Patterns]]:
        starts: list[tuple[str, str, Patterns]] = []
        names: dict[tuple[str, str], set[tuple[str, ...]]] = {}
        self.tops = {}
        for root in self.roots:
            real = self.real_paths[root] = os.path.realpath(root.named)
            if root.glob or os.path.isdir(real):
                starts.append((real, root.named, frozenset({root.glob})))
                self.tops[real] = True
            else:
                folder, name = os.path.split(real)
                shown = os.path.dirname(real if os.path.islink(root.named) else root.named)
                names.setdefault((folder, shown), set()).add((glob.escape(name),))
                self.tops.setdefault(folder, False)
        return starts + [(folder, shown, frozenset(each)) for (folder, shown), each in names.items()]

    def _list(
        self, folder: str, shown: str, patterns: Patterns, old: _Listing | None, force: bool
    ) -> _Listing:
        status = os.lstat(folder)
        if not stat.S_ISDIR(status.st_mode):
            raise NotADirectoryError(folder)
        version = (status.st_ino, status.st_mtime_ns, status.st_ctime_ns)
        if old and old.version == version and not force:
            return old
        listing = _Listing(version if abs(time.time() - status.st_ctime) > _CLOCK_TICK_SECONDS else None)
        known = old.files if old else {}

        def exists(name: str) -> bool:
            return name in known or os.path.lexists(os.path.join(folder, name))

        with os.scandir(folder) as entries:
            for entry in entries:
                name = entry.name
                if entry.is_file(follow_symlinks=False):
                    file = (
                        known[name] if name in known else self._select(folder, shown, name, patterns, exists)
                    )
                    listing.files[name] = file
                elif entry.is_dir(follow_symlinks=False):
                    if left := self._selection.below(entry.path, patterns):
                        listing.folders.append((name, left))
                elif entry.is_symlink() and self._selection.picks(folder, name, patterns):
                    listing.links.append(entry.path)
        return listing

    def _select(self, folder: str, shown: str, name: str, patterns: Patterns, exists: Exists) -> Found | None:
        live = self._selection.live_name(folder, name, patterns, exists)
        if live is None:
            return None
        path = os.path.join(folder, name)
        asked_for = (
            live == name
            or any(pattern[-1:] in ((), ("*",), ("**",)) for pattern in patterns)
            or self._selection.picks(folder, name, patterns)
        )
        live_path = path if live == name else os.path.join(folder, live)
        return Found(path, live_path, os.path.join(shown, name), asked_for)
