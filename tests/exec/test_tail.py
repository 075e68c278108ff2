"""The end of the output is kept, and two streams become one log."""

from traintail.wrapper.tail import Piece, Tail, in_order


def tail(*pieces, **options):
    kept = Tail(**options)
    for position, text in pieces:
        kept.add(Piece(position, 0.0, text))
    return kept


def test_short_pieces_count_for_more_than_their_text():
    kept = tail(*[(0, b"\n")] * 1000, kept_bytes=2000)
    assert 0 < len(kept.pieces) < 20
    assert kept.dropped_lines + len(kept.pieces) == 1000


def test_lines_stay_whole_and_earlier_steps_precede_the_traceback():
    output = tail((0, b"step 1\nste"), (10, b"p 2"), (13, b"\ndone\nbye"))
    errors = tail((7, b"\r10%"), (13, b"Traceback\nKeyError"), (13, b": 'a'\n"))
    text = b"".join(text for _, text in in_order(errors, output))
    assert text == b"step 1\n\rstep 2\n10%Traceback\nKeyError: 'a'\ndone\nbye\n"


def test_one_late_read_of_the_output_is_cut_where_an_error_came():
    errors, output = Tail(), Tail()
    output.add(Piece(0, 2.0, b"step 1\nstep 2\n"))
    errors.add(Piece(7, 1.0, b"error\n"))
    assert b"".join(text for _, text in in_order(errors, output)) == b"step 1\nerror\nstep 2\n"
