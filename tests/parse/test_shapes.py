"""What is remembered of one text is given only for texts that it holds for."""

import re

from hypothesis import given
from hypothesis import strategies as st

from traintail.parse.numbers import outline_of
from traintail.parse.shapes import ShapeMemory, bare, extremes

TEXTS = st.lists(st.sampled_from([b"7", b"042", b"1234567", b" ", b"\t", b"a", b".", "é".encode()])).map(
    b"".join
)


def remembering(answer, **options):
    studied = []
    return ShapeMemory(lambda text: studied.append(text) or answer(text), **options), studied


@given(TEXTS)
def test_the_bare_form_keeps_all_but_the_numbers(text):
    assert bare(text) == re.sub(rb"\d+", b"0", text)


@given(TEXTS)
def test_a_text_lies_between_the_extremes_of_its_outline(text):
    shortest, longest = extremes(text)
    assert outline_of(shortest) == outline_of(text) == outline_of(longest)
    assert len(shortest) <= len(text) <= len(longest)
    assert extremes(shortest) == extremes(longest) == (shortest, longest)


def test_an_outline_tells_where_the_numbers_are_and_which_are_long():
    texts = [b"a b", b"a 1b", b"a1 b", b"1a b", b"a b1", b"a  b", b"a b1234567"]
    assert len({outline_of(text) for text in texts}) == len(texts)


def test_text_that_never_repeats_is_not_studied():
    memory, studied = remembering(bare)
    assert [memory.recall(text) for text in (b"one 1", b"two 2")] == [None, None]
    assert studied == []


def test_what_holds_for_numbers_of_any_length_is_studied_no_more():
    memory, studied = remembering(bare)
    for step in (9, 10, 100, 1000):
        memory.recall(b"step %d" % step)
    studied.clear()
    assert [memory.recall(b"step %d" % step) for step in (5, 100, 999_999)] == [b"step 0"] * 3
    assert studied == []


def test_what_depends_on_a_length_is_never_given_for_another():
    memory, _ = remembering(lambda text: "long" if len(text) > 9 else "short")
    answers = [memory.recall(b"step %d" % step) for step in (9, 10, 100, 1000, 12345, 54321)]
    assert answers == [None, None, None, "short", None, "long"]


def test_the_oldest_is_forgotten_when_the_memory_is_full():
    memory, studied = remembering(bare, most_bytes=5000)
    for text in [b"first"] + [b"x" * length for length in range(50)] + [b"first"]:
        memory.recall(text)
        memory.recall(text)
    assert studied.count(b"first") == 2
