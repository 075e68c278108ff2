"""This module runs the diagnosis, or the sending of a message, in a child process.

There no crash or hang can cost the exit line.
"""

import mmap
import os
import signal
import warnings
from collections.abc import Callable

from traintail.config import without_urls
from traintail.errors import UserError
from traintail.wrapper.supervisor import Supervisor

_MOST_BYTES = 1 << 22
_FAILED = 3  # The child exits so when its text is the reason for a failure.


class TaskError(Exception):
    """The task gave no result. The message says why, in one line."""


def isolated(
    task: Callable[[], str], supervisor: Supervisor, seconds: float, is_stopped: Callable[[], bool]
) -> str:
    """Return the task's text, or raise TaskError."""
    try:
        result = mmap.mmap(-1, _MOST_BYTES)
        pid = os.fork()
    except OSError as error:
        raise TaskError(error.strerror) from None
    if not pid:
        try:
            status, text = _quietly(task)
            result.write(text.encode(errors="replace"))
            os._exit(status)
        finally:
            os._exit(1)
    with result:
        supervisor.watch(pid)
        supervisor.wait_until(lambda: supervisor.status_of(pid) is not None or is_stopped(), seconds)
        ended = supervisor.status_of(pid)
        if ended is None:
            os.kill(pid, signal.SIGKILL)
            raise TaskError("interrupted by a signal" if is_stopped() else f"it took more than {seconds:g} s")
        text = result.read(result.find(b"\0")).decode(errors="replace")
    if ended:
        raise TaskError(" ".join(text.split()) if ended == _FAILED else f"it ended with status {ended}")
    return text


def _quietly(task: Callable[[], str]) -> tuple[int, str]:
    try:
        warnings.simplefilter("ignore")  # A library's warning would pass for the command's.
        return 0, task()
    except UserError as error:
        return _FAILED, str(error)
    except Exception as error:
        return _FAILED, f"internal error: {without_urls(repr(error))}"
