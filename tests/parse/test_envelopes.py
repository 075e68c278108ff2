"""One failure gives one diagnosis, however its log was written or saved."""

import json

import pytest

from tests.support.logs import CPU_NOTICE, SHAPE_ERROR, counts_in, explained, incident_in, traceback
from traintail.reader.envelopes import ENVELOPES

STAMP = "2025-03-01T10:00:00.5Z"
LOG = f"{CPU_NOTICE}\nstep 1 loss 2.5\n{traceback()}"


@pytest.mark.parametrize("envelope", ENVELOPES)
def test_an_envelope_changes_neither_cause_nor_counts(envelope):
    log = ENVELOPES[envelope](LOG)
    incident = incident_in(log)
    assert (incident["message"], incident["user_frame"]) == (SHAPE_ERROR, "/work/model.py:31 in forward")
    assert counts_in(log) == {"cpu_feature": 1, "shape_matmul": 1}


@pytest.mark.parametrize(
    "log",
    [
        pytest.param(b"\xff\xc0 stray\n\0\0\0" + traceback().encode(), id="stray bytes"),
        pytest.param(traceback().encode("utf-16-be"), id="UTF-16 without a BOM"),
        pytest.param(traceback().replace("\n", "\r"), id="carriage returns"),
        pytest.param(traceback().replace("\n", "\n\n"), id="double spacing"),
        pytest.param(traceback().replace("\n", " "), id="lost newlines"),
        pytest.param(traceback().replace("\n    ", "\n").replace("\n  ", "\n"), id="lost indentation"),
        pytest.param(traceback().replace('"/', "“/").replace('",', "”,"), id="typeset quotes"),
        pytest.param(traceback(prefix="> "), id="quoted"),
        pytest.param(traceback(prefix="12. "), id="numbered"),
        pytest.param(" 40%|##  | 4/10 [00:04<00:06,  1.00it/s]" + traceback(), id="glued to tqdm"),
        pytest.param("3/9 [=>..] - ETA: 4s - loss: 0.7" + "\b" * 32 + traceback(), id="after Keras"),
        pytest.param(traceback().partition("main()\n")[2], id="start cut off"),
        pytest.param("May  1 10:00:00 gpu7 train: " + traceback().replace("\n", "#012"), id="rsyslog"),
        pytest.param(f"level=error msg={json.dumps(traceback())} job=gpt", id="logfmt"),
        pytest.param(repr(traceback().encode()), id="bytes"),
        pytest.param(json.dumps({"level": "error", "exc_info": traceback()}), id="JSON exc_info"),
    ],
)
def test_a_mangled_log_has_the_same_cause(log):
    assert incident_in(log)["message"] == SHAPE_ERROR


def test_cri_pieces_join_per_stream_as_bytes():
    error = "KeyError: 'größe'".encode()
    lines = [(b"stderr F", line.encode()) for line in traceback("").splitlines()]
    lines += [(b"stderr P", error[:14]), (b"stdout P", b"step "), (b"stderr F", error[14:])]
    incident = incident_in(b"".join(b"%s %s %s\n" % (STAMP.encode(), *line) for line in lines))
    assert incident["message"] == error.decode()
    assert incident["time"] == "2025-03-01T10:00:00Z"


def test_a_last_cri_piece_that_never_ends_is_read():
    assert counts_in(f"{STAMP} stderr P {CPU_NOTICE}\n") == {"cpu_feature": 1}


def test_lines_are_numbered_as_in_the_file():
    log = "a\rb\rc\n\n" + traceback()
    assert incident_in(log)["line"] == 10
    assert explained(log)["lines"] == 10
