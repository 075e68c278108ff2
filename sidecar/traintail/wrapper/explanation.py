"""This module defines what the process that diagnoses a command hands back to the wrapper."""

from typing import Any

from msgspec import Struct


class Explanation(Struct):
    """All of it is empty if the command did not fail."""

    report: str = ""
    job: dict[str, Any] | None = None  # This is as `scan` gives it, with its last incident alone.
    history: str = ""  # This JSON holds the job's failures so far, for the next attempt's verdict.
    is_by_all_rules: bool = True  # Otherwise the site's own rules might have given another verdict.

    @property
    def verdict(self) -> str | None:
        return self.job["incidents"][-1]["retry"]["verdict"] if self.job and self.job["incidents"] else None
