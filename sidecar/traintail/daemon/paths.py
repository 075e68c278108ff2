"""This module checks the given paths and groups them, so that each filesystem has its own thread."""

import logging
import os
import stat
import threading
import time
from collections.abc import Sequence

from traintail.errors import UserError
from traintail.mounts import is_within, mount_of, mount_table
from traintail.sources.names import printable
from traintail.sources.roots import Root

logger = logging.getLogger(__name__)

_ANSWER_SECONDS = 2.0


class PathProbe(threading.Thread):
    """A probe checks one path in its own thread, because a hung mount may never answer."""

    def __init__(self, given: str) -> None:
        super().__init__(daemon=True)
        self.given, self.real = given, os.path.abspath(os.path.expanduser(given))
        self.problem: str | None = None
        self.is_missing = False

    def run(self) -> None:
        named = Root.parse(self.given).named or "."
        self.real = os.path.realpath(named)
        try:
            mode = os.stat(named).st_mode
        except OSError as error:
            self.problem, self.is_missing = error.strerror, True
            return
        if not (stat.S_ISREG(mode) or stat.S_ISDIR(mode)):
            self.problem = "not a regular file or a folder (a pipe is read through `-`)"


def groups_by_filesystem(paths: Sequence[str], *, wait: bool) -> list[list[str]]:
    """Group paths by filesystem. A path inside another stays with it, or its files would be read twice."""
    probes = [PathProbe(path) for path in dict.fromkeys(paths)]
    for probe in probes:
        probe.start()
    deadline = time.monotonic() + _ANSWER_SECONDS
    for probe in probes:
        probe.join(max(deadline - time.monotonic(), 0))
        if probe.is_missing and wait:
            logger.warning(f"waiting for {printable(probe.given)}: {probe.problem}")
        elif probe.problem:
            hint = " (--wait-for-paths waits for it)" if probe.is_missing else ""
            raise UserError(f"{printable(probe.given)}: {probe.problem}{hint}")
    table = mount_table()
    groups: dict[str, list[str]] = {}
    outer = group = ""
    for probe in sorted(probes, key=lambda probe: probe.real.split("/")):
        if not outer or not is_within(probe.real, outer):
            outer = probe.real
            # A path that did not answer may be a link from a healthy filesystem to a hung one.
            group = mount_of(outer, table).point + ("?" if probe.is_alive() else "")
        groups.setdefault(group, []).append(probe.given)
    return list(groups.values())
