"""This module decides which files of a folder or an archive `scan` reads, beyond those that `run` does."""

import os
import re
from dataclasses import dataclass

from traintail.sources.names import Exists, none_exist, without_compression
from traintail.sources.roots import Patterns, Selection

_ARCHIVE = r"\.(?:zip|tar|tgz|tbz2?|txz|tzst)\Z"
# Datasets and checkpoints come in these forms too, so the name must say that the file holds logs.
_SAVED_LOGS = re.compile(rf"(?is)(?<![a-z])logs?(?![a-z]).*(?:\.(?:json|jsonl|ndjson|csv|tsv)\Z|{_ARCHIVE})")
_EVERY_LOG: Patterns = frozenset({()})


@dataclass(frozen=True)
class SavedSelection(Selection):
    def live_name(
        self, folder: str, name: str, patterns: Patterns, exists: Exists = none_exist
    ) -> str | None:
        plain = without_compression(name)
        if self.is_excluded(folder, name):
            return None
        if live := super().live_name(folder, plain, patterns, exists):
            return live
        if super().live_name(folder, name, patterns, exists):
            return self.log_of(plain, exists)
        return plain if not patterns.isdisjoint({(), ("*",)}) and self.is_a_guess(name) else None

    def is_a_guess(self, name: str) -> bool:
        """Tell whether a file in a folder is read only if it turns out to hold logs."""
        return not self.include and bool(_SAVED_LOGS.search(without_compression(name)))

    def takes_member(self, path: str) -> bool:
        """Tell whether to unpack the file at this path in an archive, which begins with a slash."""
        folder, name = os.path.split(path)
        if name.startswith("._"):  # macOS adds these beside the real files.
            return False
        parts = folder.split("/")
        if not all(self.below("/".join(parts[:end]), _EVERY_LOG) for end in range(2, len(parts) + 1)):
            return False
        is_archive = bool(re.search(_ARCHIVE, without_compression(name))) and not self.is_excluded(
            folder, name
        )
        return is_archive or self.live_name(folder, name, _EVERY_LOG) is not None
