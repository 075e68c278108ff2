"""This module holds the process's own health. Its loops write here, and the server reads."""

import time
from dataclasses import dataclass, field


@dataclass
class Health:
    heartbeat: float  # This is when the main loop last ran.
    started_at: float = field(default_factory=time.time)
    ready: bool = False
    scraped_at: float | None = None  # This is when the last finished scrape of /metrics began.
    files: int = 0
    unreadable_files: int = 0
    stuck_paths: int = 0  # These paths are on a filesystem that does not answer.
    unread_bytes: int = 0
    paused: bool = False  # The state cannot be written, as on a full disk.
    rules_broken: bool = False  # The last reload failed, and the old rules still run.
