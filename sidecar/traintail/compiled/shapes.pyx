# cython: language_level=3, auto_pickle=False, binding=False
"""All of parse/numbers.py."""

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.mem cimport PyMem_Free, PyMem_Malloc

cdef enum:
    LONG = 7
    MAX_TEXT_BYTES = 2000


cdef inline bint is_digit(unsigned char byte) noexcept:
    return <unsigned char>(byte - c"0") < 10


cdef class Tables:
    cdef readonly dict by_shape, by_outline

    def __cinit__(self):
        self.by_shape, self.by_outline = {}, {}

    def recall(self, bytes text not None):
        if len(text) > MAX_TEXT_BYTES:
            return None
        shape = zeroed(text)
        if (known := self.by_shape.get(shape)) is not None:
            return known
        outline = closed_up(text, True)
        if (known := self.by_outline.get(outline)) is not None:
            return known
        return self.learn(text, shape, outline)


def shape_of(bytes text not None):
    return zeroed(text)


cdef bytes zeroed(bytes text):
    cdef Py_ssize_t index, size = len(text)
    cdef bytes shape = PyBytes_FromStringAndSize(NULL, size)
    cdef const unsigned char* source = text
    cdef char* target = PyBytes_AS_STRING(shape)
    for index in range(size):
        target[index] = c"0" if is_digit(source[index]) else source[index]
    return shape


def outline_of(bytes text not None):
    return closed_up(text, True)


def bare(bytes text not None):
    return closed_up(text, False)


cdef bytes closed_up(bytes text, bint marks_long_numbers):
    """A byte of the text gives at most one, so `target` cannot overflow."""
    cdef unsigned char byte
    cdef Py_ssize_t size = 0, digits = 0
    cdef unsigned char* target = <unsigned char*>PyMem_Malloc(len(text))
    if target == NULL:
        raise MemoryError
    for byte in text:
        if not is_digit(byte):
            target[size] = 0xFF if byte == 0xFE and marks_long_numbers else byte
            size, digits = size + 1, 0
        elif digits == 0:
            target[size] = c"0"
            size, digits = size + 1, 1
        elif marks_long_numbers:
            digits += 1
            if digits == LONG:
                target[size - 1], digits = 0xFE, 0
    try:
        return target[:size]
    finally:
        PyMem_Free(target)
