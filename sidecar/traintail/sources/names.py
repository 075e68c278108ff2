"""This module tells from a file's name whether it is a log, and which log it is a rotation of."""

import os
import re
from collections.abc import Callable

Exists = Callable[[str], bool]  # This tells whether a file has a neighbour of some name.

_LOG = re.compile(
    r"""(?ix) .+ \. (?: log | out | err | txt | stdout | stderr | [oe]\d{3,} )
      | std(?:out|err) | workerlog\.\d+ | slurm-[^.]+ (?:\.\d+)? | dmesg | syslog | messages""",
    re.DOTALL,
)
_KERNEL_LOG = re.compile(r"(?i)kern\.log|syslog|messages|(?:.*[._-])?(?:dmesg|kmsg)(?:[._-].*)?", re.DOTALL)
_NOT_A_LOG = re.compile(r"(?i)a\.out|(?:.*vocab|merges|requirements.*|license|cmakelists|cmakecache)\.txt")
_NOT_A_LOG_FOLDER = re.compile(r"\.git|\.venv|__pycache__|node_modules|(?:site|dist)-packages|checkpoint-\d+")
_ROTATION = re.compile(
    r"""(?x) (?P<live>.+?)
        (?: \.(?P<number>\d{1,4}) | [._-](?P<date>\d{4}-?\d\d-?\d\d[\dT_:.-]*|\d{10}) | \.(?:old|bak) )?
        (?:\.gz)?""",
    re.DOTALL,
)

# loguru, lumberjack and logrotate's `extension` name a rotation like this.
_DATE_BEFORE_SUFFIX = re.compile(
    r"(?s)(?P<stem>.+?)[.-](?P<date>20\d\d-?[01]\d-?[0-3]\d[\dT_:.-]*)(?P<suffix>\.(?:log|txt))(?:\.gz)?"
)


def looks_like_log(name: str) -> bool:
    return bool(_LOG.fullmatch(name)) and not _NOT_A_LOG.fullmatch(name)


def is_kernel_log(name: str) -> bool:
    return bool(_KERNEL_LOG.fullmatch(name))


def is_own_state(name: str) -> bool:
    """Recognise traintail's own state files. Even opening and closing one would drop its locks."""
    return name.startswith(("traintail.db", "traintail.lock"))


def may_hold_logs(folder_name: str) -> bool:
    return not _NOT_A_LOG_FOLDER.fullmatch(folder_name)


def without_compression(name: str) -> str:
    return re.sub(r"(?<=.)\.(?:gz|bz2|xz|zst|zstd)\Z", "", name)


def none_exist(name: str) -> bool:
    return False


def unrotated(name: str, exists: Exists = none_exist) -> str:
    """Return the name without a rotation's number or date."""
    if re.fullmatch(r"workerlog\.\d+(?:\.gz)?", name):  # This is a rank's log and not a rotation.
        return name.removesuffix(".gz")
    # Each run may have a log with its own date, so such a name is a rotation only beside its live file.
    if (dated := _DATE_BEFORE_SUFFIX.fullmatch(name)) and exists(live := dated["stem"] + dated["suffix"]):
        return live
    match = _ROTATION.fullmatch(name)
    return match["live"] if match else name


def age_order(path: str, live_path: str) -> tuple[int, int, str]:
    """Return a key that sorts a log's files oldest first."""
    name = without_compression(os.path.basename(path))
    if path == live_path:
        return (1, 0, "")
    if dated := _DATE_BEFORE_SUFFIX.fullmatch(name):
        return (0, 1, dated["date"])
    match = _ROTATION.fullmatch(name)
    return (0, -int(match["number"] or -1), match["date"] or "") if match else (1, 0, "")


def printable(path: str) -> str:
    """Return the path as valid UTF-8 on one line, with other bytes and control characters escaped."""
    text = path.encode(errors="surrogateescape").decode("utf-8", "backslashreplace")
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda match: f"\\x{ord(match[0]):02x}", text)
