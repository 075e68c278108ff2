# cython: language_level=3, auto_pickle=False, binding=False
"""Finding a run of plain frames. Any line that may be more than it seems ends the run."""

from libc.stdint cimport uint64_t

cdef enum:
    MOST_LINES = 200
    MOST_LINE_BYTES = 400  # So that a record keeps it whole.

cdef enum Kind:
    PLAIN = 1
    DIGIT = 2
    HEX = 4
    NAME = 8
    SOURCE_START = 16
    BEFORE_A_PREFIX_COLON = 32

cdef unsigned char[256] KINDS


cdef void add_kind(Kind kind, bytes members):
    cdef unsigned char byte
    for byte in members:
        KINDS[byte] |= kind


LETTERS = bytes(range(ord("A"), ord("Z") + 1)) + bytes(range(ord("a"), ord("z") + 1)) + b"_"
# Nearly all else that a line may be, or that may be glued to it, has a quote or a colon.
add_kind(PLAIN, bytes(range(ord(" "), ord("~") + 1)).translate(None, b'":'))
add_kind(DIGIT, b"0123456789")
add_kind(HEX, b"0123456789abcdef")
add_kind(NAME, LETTERS + b"0123456789<>.")
add_kind(SOURCE_START, LETTERS + b"^~(){}")
add_kind(BEFORE_A_PREFIX_COLON, b"]>GR")

# A place in a `bytes`. Those end in a zero, which is of no kind and in no word, so nothing reads past it.
ctypedef const unsigned char* Place


cdef inline Place after_word(Place place, const char* word) noexcept:
    """Each `after_` gives NULL where the text is something else. Some pass a NULL on, so that they chain."""
    if place == NULL:
        return NULL
    while word[0]:
        if place[0] != <unsigned char>word[0]:
            return NULL
        place, word = place + 1, word + 1
    return place


cdef inline Place after_any(Place place, Kind kind) noexcept:
    while KINDS[place[0]] & kind:
        place += 1
    return place


cdef inline Place after_some(Place place, Kind kind) noexcept:
    if place == NULL:
        return NULL
    cdef Place end = after_any(place, kind)
    if end == place:
        return NULL
    return end


cdef Place after_stamp(Place place, const char* like) noexcept:
    """One that differs from this only in its numbers."""
    while like[0]:
        if KINDS[<unsigned char>like[0]] & DIGIT and KINDS[place[0]] & DIGIT:
            place, like = after_any(place, DIGIT), <const char*>after_any(<Place>like, DIGIT)
        elif place[0] == <unsigned char>like[0]:
            place, like = place + 1, like + 1
        else:
            return NULL
    return place


cdef Place after_frame(Place place) noexcept:
    place = after_some(after_word(place, b'  File "'), PLAIN)
    place = after_some(after_word(place, b'", line '), DIGIT)
    if place != NULL and place[0] == c",":
        place += 1
    return after_some(after_word(place, b" in "), NAME)


cdef Place after_thread(Place place) noexcept:
    return after_word(after_some(after_word(place, b"Thread 0x"), HEX), b" (most recent call first):")


cdef Place after_source(Place place) noexcept:
    place = after_word(place, b"   ")
    if place == NULL:
        return NULL
    while place[0] == c" ":
        place += 1
    if not KINDS[place[0]] & SOURCE_START or after_word(place, b"traceback"):
        return NULL
    place = after_any(place, PLAIN)
    while place[0] == c'"' or is_harmless_colon(place):
        place = after_any(place + 1, PLAIN)
    if place[-1] == c" ":
        return NULL
    return place


cdef inline bint is_harmless_colon(Place place) noexcept:
    if place[0] != c":" or KINDS[place[-1]] & BEFORE_A_PREFIX_COLON:
        return False
    return not (place[1] == c" " or KINDS[place[1]] & DIGIT)


cdef inline Place after_line_end(Place place) noexcept:
    if place != NULL and place[0] == c"\r":
        place += 1
    return after_word(place, b"\n")


cdef class Words:
    """Looks for all in one pass, by shift-and: a bit for each of their bytes."""

    cdef uint64_t[256] bits_of_byte
    cdef uint64_t firsts, lasts

    def __init__(self, words):
        cdef uint64_t bit = 1
        cdef unsigned char byte
        if sum(map(len, words)) > 64:
            raise ValueError("the words have more than 64 bytes")
        for word in words:
            self.firsts |= bit
            self.lasts |= bit << (len(word) - 1)
            for byte in <bytes?>word:
                self.bits_of_byte[byte] |= bit
                bit <<= 1

    cdef bint are_in(self, Place place, Place end) noexcept:
        cdef uint64_t matched = 0, ever = 0
        while place < end:
            matched = (matched << 1 | self.firsts) & self.bits_of_byte[place[0]]
            ever, place = ever | matched, place + 1
        return ever & self.lasts != 0


cdef class Runs:
    cdef Words other_words, doubtful_words
    cdef object is_more_than_source

    def __init__(self, other_words, doubtful_words, is_more_than_source):
        """A line with one of `other_words` ends a run. A source line with a doubtful word is asked about."""
        self.other_words, self.doubtful_words = Words(other_words), Words(doubtful_words)
        self.is_more_than_source = is_more_than_source

    def after(self, bytes text not None, Py_ssize_t end, bytes stamp not None, bytes prefix not None, bint is_dump):
        """The lines after the segment that ends here, without `stamp` and `prefix`, and where the last ends."""
        if not 0 <= end < len(text):
            raise IndexError(end)
        cdef Place first = text, message, stop
        cdef Place place = after_line_end(first + end)
        cdef list lines = []
        while place != NULL and len(lines) < MOST_LINES:
            stop = place
            if after_line_end(place) == NULL:
                message = after_word(after_stamp(place, stamp), prefix)
                stop = after_frame(message)
                if stop == NULL:
                    stop = after_thread(message) if is_dump else after_source(message)
                if after_line_end(stop) == NULL:
                    break
                if stop - message > MOST_LINE_BYTES or self.other_words.are_in(message, stop):
                    break
                line = message[: stop - message].decode("ascii")
                is_source = message[2] == c" "
                if is_source and self.doubtful_words.are_in(message, stop) and self.is_more_than_source(line):
                    break
                lines.append(line)
                end = stop - first
            place = after_line_end(stop)
        return lines, end
