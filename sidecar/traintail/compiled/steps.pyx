# cython: language_level=3, auto_pickle=False, binding=False
"""Passing over text that can hold no step: it lets through at least what parse/steps.py matches."""

# A place in a `bytes`. Those end in a zero, at which every loop here stops.
ctypedef const unsigned char* Place

cdef enum:
    CASE = 0x20
    STRIDE = 32
    MOST_LETTERS_AFTER = 6  # As in "iterations".

cdef tuple WORDS = (b"step", b"iter", b"epoch", b"batch", b"loss")


def may_step_from(bytes text not None, Py_ssize_t start):
    """The next of the words, or the count before a total, that may be a step's. Else the text's end."""
    if not 0 <= start <= len(text):
        raise IndexError(start)
    cdef Place first = text
    cdef Place place = next_sign(first + start, first + len(text))
    if place[0] == c"/":
        while place > first + start and is_digit(place[-1]):
            place -= 1
    return place - first


cdef Place next_sign(Place place, Place end):
    cdef unsigned char[STRIDE] signs
    cdef Py_ssize_t index
    while end - place >= STRIDE + 3:
        if find_signs(place, signs):
            for index in range(STRIDE):
                if signs[index] and may_step(place + index):
                    return place + index
        place += STRIDE
    while place < end and not (place[0] | CASE in b"siebl/" and may_step(place)):
        place += 1
    return place


cdef inline bint find_signs(Place place, unsigned char* signs) noexcept:
    """Where one of the words may begin, or a total. With no branch, it becomes vector instructions."""
    cdef unsigned char a, b, c, d, sign, any_sign = 0
    cdef Py_ssize_t i
    for i in range(STRIDE):
        a, b, c, d = place[i] | CASE, place[i + 1] | CASE, place[i + 2] | CASE, place[i + 3] | CASE
        sign = (b == c"t") & (c == c"e") & (((a == c"s") & (d == c"p")) | ((a == c"i") & (d == c"r")))
        sign |= (d == c"c") & (((a == c"e") & (b == c"p")) | ((a == c"b") & (b == c"a")))
        sign |= (a == c"l") & (c == c"s") & (d == c"s")
        sign |= (a == c"/") & (<unsigned char>(b - c"0") < 10)
        signs[i] = sign
        any_sign |= sign
    return any_sign


cdef bint may_step(Place place):
    if place[0] == c"/":
        return is_total_before_a_bar(place + 1)
    return is_counted_word(place)


cdef inline bint is_digit(unsigned char byte) noexcept:
    return c"0" <= byte <= c"9"


cdef bint is_counted_word(Place place):
    cdef Place word
    cdef Py_ssize_t index
    for each in WORDS:
        word, index = <bytes>each, 0
        while word[index] and place[index] | CASE == word[index]:
            index += 1
        if not word[index]:
            return has_number(place + index)
    return False


cdef bint has_number(Place place) noexcept:
    cdef Place letters = place
    while c"a" <= place[0] | CASE <= c"z" and place - letters < MOST_LETTERS_AFTER:
        place += 1
    cdef Place marks = place
    while place[0] in b" :=[#\"'":
        place += 1
    return place > marks and is_digit(place[0])


cdef bint is_total_before_a_bar(Place place) noexcept:
    while is_digit(place[0]):
        place += 1
    return place[0] == c" " and (place[1] in b"[-" or place[1] > 0x7F)
