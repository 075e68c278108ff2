"""This package reads finished logs to their end and diagnoses them, for `scan` and `traintail.scan`."""

from traintail.scanning.reading import read_logs
from traintail.scanning.unread import UnreadTextError

__all__ = ["UnreadTextError", "read_logs"]
