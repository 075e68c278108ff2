# cython: language_level=3, auto_pickle=False, binding=False
"""Passing over text that can hold no date and time."""

from libc.string cimport memchr


def last_clock_end(bytes text not None):
    """Of the last text like `-dd hh:mm:ss`, or 0."""
    cdef const char* first = text
    cdef const char* colon
    cdef Py_ssize_t place = 6, last = 0, limit = len(text) - 5
    while place < limit and (colon := <const char*>memchr(first + place, c":", limit - place)) != NULL:
        place = colon + 1 - first
        if colon[3] == c":" and colon[-6] in b"-/":
            last = place + 5
    return last
