"""This module sets how traintail's own log messages are written to standard error."""

import contextlib
import functools
import logging
import os

# The parser skips lines with this prefix, since our messages may land in a log that we read.
PREFIX = "traintail: "


class OneLineHandler(logging.Handler):
    """This handler writes each message as one line in one write, so that no trainer's output splits it."""

    def emit(self, record: logging.LogRecord) -> None:
        text = PREFIX + " ".join(record.getMessage().strip().splitlines())
        if record.exc_info:
            # A traceback of ours would pass for a trainer's, so it is printed only on request.
            text += f": {record.exc_info[1]!r}"
            if os.environ.get("TRAINTAIL_DEBUG"):
                text += "\n" + logging.Formatter().formatException(record.exc_info)
            else:
                text += " (TRAINTAIL_DEBUG=1 shows where)"
        with contextlib.suppress(OSError):  # A full disk or a closed pipe is no reason to stop.
            os.write(2, f"{text}\n".encode(errors="backslashreplace"))


@functools.lru_cache(maxsize=256)
def warn_once(message: str) -> None:
    """Log a warning only the first time, for something that may happen at every poll or request."""
    logging.getLogger("traintail").warning(message)


def configure_logging() -> None:
    # A library's raw warnings would pass for the job's, where we share its log.
    logging.captureWarnings(not os.environ.get("TRAINTAIL_DEBUG"))
    # Any client can make the HTTP server warn, so only its errors are shown.
    for name, level in (("traintail", logging.INFO), ("uvicorn", logging.ERROR), ("asyncio", logging.ERROR)):
        logger = logging.getLogger(name)
        logger.handlers, logger.propagate = [OneLineHandler()], False
        logger.setLevel(level)
    # The first two log URLs, which hold secrets. Rescans make up for whatever watchdog warns of.
    for name in ("apprise", "urllib3", "watchdog", "py.warnings"):
        logger = logging.getLogger(name)
        logger.handlers, logger.propagate = [logging.NullHandler()], False
    logging.lastResort = OneLineHandler(logging.WARNING)  # This serves every other library.
