# cython: language_level=3, auto_pickle=False, binding=False
"""Dividing a line where another of its outline was divided."""

cdef object Line, UNPREFIXED, stream_of
from traintail.parse.lines import Line
from traintail.parse.prefixes import UNPREFIXED, stream_of


def line_of(tuple layout not None, bytes segment not None, number):
    cdef Py_ssize_t stamp, stamp_end, launchers, launchers_end, message
    cdef tuple cuts
    cuts, pipe, level = layout
    if not cuts:
        return Line(number, segment.decode("utf-8", "replace").rstrip(), UNPREFIXED, level, None)
    stamp = after(cuts[0], segment, 0)
    stamp_end = after(cuts[1], segment, stamp)
    launchers = after(cuts[2], segment, stamp_end)
    launchers_end = after(cuts[3], segment, launchers)
    message = after(cuts[4], segment, launchers_end)
    stream = UNPREFIXED
    if pipe or launchers < launchers_end:
        stream = stream_of(pipe, segment[launchers:launchers_end].decode("ascii"))
    time = segment[stamp:stamp_end].decode("ascii") if stamp < stamp_end else None
    return Line(number, segment[message:].decode("utf-8", "replace").rstrip(), stream, level, time)


cdef Py_ssize_t after(tuple piece, bytes segment, Py_ssize_t position) except -1:
    """A piece is so many numbers, and so many bytes after the last."""
    cdef Py_ssize_t numbers, tail, size = len(segment)
    cdef const char* text = segment
    numbers, tail = piece
    for _ in range(numbers):
        while position < size and not c"0" <= text[position] <= c"9":
            position += 1
        while position < size and c"0" <= text[position] <= c"9":
            position += 1
    return min(position + max(tail, 0), size)
