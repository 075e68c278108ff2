# cython: language_level=3, auto_pickle=False, binding=False
"""The class of classify/scanner.py that Vectorscan calls for each needle."""

from libc.string cimport memchr


cdef class LineEnds:
    cdef bytes lines
    cdef readonly list found

    def __init__(self, bytes lines not None):
        self.lines, self.found = lines, []

    def add(self, _id, _start, Py_ssize_t end, _flags, _context):
        cdef const char* text = self.lines
        cdef const char* line_end = NULL
        if 2 <= end <= len(self.lines) + 1:
            line_end = <const char*>memchr(text + end - 2, c"\n", len(self.lines) - end + 2)
        if line_end == NULL:
            raise IndexError(end)
        self.found.append(line_end - text)
