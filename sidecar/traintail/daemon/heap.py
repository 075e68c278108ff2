"""Keeping freed memory through a backlog: faulting each turn's text in anew costs a tenth of reading it."""

import contextlib
import ctypes

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_LARGEST_ON_THE_HEAP = 4 << 20  # More than a block. glibc stops learning this once either is set.


def keep_free(size: int) -> None:
    """Does nothing with another C library."""
    with contextlib.suppress(AttributeError, OSError):
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_THRESHOLD, _LARGEST_ON_THE_HEAP)
        libc.mallopt(_M_TRIM_THRESHOLD, size)


def give_back() -> None:
    keep_free(_LARGEST_ON_THE_HEAP)
    with contextlib.suppress(AttributeError, OSError):
        ctypes.CDLL(None).malloc_trim(0)
