"""Each compiled loop gives what its Python does, on text made of the pieces that it tells apart."""

from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import needs
from traintail import compiled
from traintail.parse import clocks, escapes, numbers, steps
from traintail.reader import cursor
from traintail.reader.block import Block


@pytest.fixture(autouse=True, scope="module")
def _built():
    needs.compiled_loops()


def texts(*pieces):
    return st.lists(st.sampled_from(pieces) | st.binary(max_size=1), max_size=30).map(b"".join)


def in_python(function, *arguments):
    with mock.patch.object(compiled, "IS_BUILT", False):
        return function(*arguments)


@given(texts(b"7", b"042", b"123456", b"1234567", b" ", b"a", b"\xfe", b"\xff", b"/", b":"))
def test_the_forms_without_numbers(text):
    from traintail.compiled import shapes

    for name in ("shape_of", "outline_of", "bare"):
        assert getattr(shapes, name)(text) == getattr(numbers, name)(text)


SEQUENCES = [b"\x1b", b"\x1b[", b"\x1b]", b"\x1b(", b"\x1b\\", b"\x07", b"\r", b"\n", b"1" * 31, b"t" * 499]


@settings(max_examples=1000)
@given(texts(*SEQUENCES, *(bytes([byte]) for byte in b"12;? mABFGK0=M~")))
def test_escape_sequences(text):
    assert escapes.without_sequences(text) == escapes.without_matches(text)


STEP_WORDS = [b"step", b"Steps", b"ITER", b"iterations", b"epoch", b"batch", b"loss", b"global_", b"train_"]
STEP_PARTS = [b" ", b": ", b"=", b"'", b"5", b" 12", b"/100", b" [", b"] ", b".5", b" - 3s", " ━".encode()]


@settings(max_examples=1000)
@given(texts(*STEP_WORDS, *STEP_PARTS, b"\n", b"x" * 30), st.integers(0, 5))
def test_the_next_step(text, start):
    start = min(start, len(text))
    assert steps.next_step(text, start) == steps.next_step_by_pattern(text, start)


@pytest.mark.parametrize(
    "step",
    [b"global_step: 7", b"Iterations 7", b"iter #7", b"EPOCH [1/9][ 7", b"batch=7", b"train_loss': 0.7",
     b"7/9 [0", b"7/9 - 3s", "7/9 ━".encode()],
)  # fmt: skip
def test_a_step_is_found_wherever_it_lies(step):
    for before in range(70):
        text = b" " * before + step + b" " * (before % 3 * 40)
        assert steps.next_step(text, 0) == (step, before + len(step))


@settings(max_examples=300)
@given(texts(b"2025-03-01", b"2025/13/01", b" 10:00:00", b"T10:00:5", b"9", b":", b"-", b"\n"))
def test_the_last_clock(text):
    assert clocks.last_clock(text) == in_python(clocks.last_clock, text)


@given(texts(b"\n", b"\r", b"\r\n", b"text", b"\n" * 300), st.booleans(), st.data())
def test_the_way_through_a_block(text, is_begun, data):
    block = Block(text + b"\n", 0.0, 7, b"start" if is_begun else None, b"")
    hits = [end for end, byte in enumerate(block.flat) if byte == 10][::2]
    quick, plain = cursor.cursor_of(block, hits), cursor.Cursor(block, hits)
    assert type(quick) is not type(plain)
    places = st.integers(0, len(block.text))
    while plain.to_next_segment():
        assert quick.to_next_segment()
        for name in ("start", "end", "segment", "number", "is_hit", "begins_a_line"):
            assert getattr(quick, name) == getattr(plain, name)
        start, end, most = data.draw(st.tuples(places, places, st.integers(0, 3)))
        assert quick.number_at(start) == plain.number_at(start) == 8 + block.text.count(b"\n", 0, start)
        assert quick.first_lines(start, end, most) == plain.first_lines(start, end, most)
    assert not quick.to_next_segment()


def test_a_place_outside_the_text_is_refused():
    from traintail.compiled.hits import LineEnds
    from traintail.compiled.stacks import Runs

    quick = cursor.cursor_of(Block(b"ab\n", 0.0, 0, None, b""), [9])
    for place in (-2, 9):
        for refuses in (
            quick.number_at,
            quick.pass_to,
            lambda place: quick.first_lines(min(place, 0), place, 1),
            lambda place: steps.may_step_from(b"ab\n", place),
            lambda place: Runs([], [], bool).after(b"ab\n", place, b"", b"", False),
            lambda place: LineEnds(b"ab\n").add(0, 0, place, 0, None),
        ):
            with pytest.raises(IndexError):
                refuses(place)
    with pytest.raises(IndexError):
        quick.to_next_segment()
