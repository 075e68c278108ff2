"""Launchers' prefixes and loggers' headers."""

import pytest

from tests.support.logs import SHAPE_ERROR, counts_in, incident_in, traceback
from traintail.parse.lines import lines_of, rank_of

PEER_GONE = "RuntimeError: [../gloo/transport/tcp/pair.cc:534] Connection closed by peer [10.0.0.2]:4711"


@pytest.mark.parametrize(
    ("start", "level", "rank", "node"),
    [
        ("  3: ", None, 3, None),
        ("[default2]:", None, 2, None),
        (" 1: [default0]:[rank8]: ", None, 8, None),
        (" 1: [default0]:", None, None, None),
        ("[1,5]<stderr>:", None, 5, None),
        ("gpu-07: [rank4]:[W501 10:00:00.5 Utils.cpp:12] ", "warning", 4, "gpu-07"),
        ("(Trainer pid=12, ip=10.0.0.2) ", None, None, "10.0.0.2"),
        ("E0501 10:00:00.123456 1234 solver.cc:77] ", "error", None, None),
        ("2024-05-01 10:00:00.123456: F tensorflow/core/a.cc:7] ", "fatal", None, None),
        ("WARNING:root:", "warning", None, None),
        ("2024-05-01 10:00:00,123 - trainer - ERROR - ", "error", None, None),
        ("2024-05-01 10:00:00.123 | WARNING  | app.data:load:12 - ", "warning", None, None),
        ("[2024-05-01 10:00:00,123] [INFO] [launch.py:315:main] ", "notice", None, None),
        ("wandb: WARNING ", "warning", None, None),
    ],
)
def test_what_stands_before_a_message_is_peeled(start, level, rank, node):
    (line,) = lines_of(start + "The message", 1)
    assert (line.text, line.level, rank_of(line)[0], line.stream.node) == ("The message", level, rank, node)


@pytest.mark.parametrize("text", ["cv2.error: bad image", "epoch1: done", "The word ERROR in some prose"])
def test_text_that_only_looks_like_a_prefix_stays(text):
    (line,) = lines_of(text, 1)
    assert (line.text, line.level) == (text, None)


@pytest.mark.parametrize("glue", ["\n", ""], ids=["by line", "in mid-line"])
def test_interleaved_ranks_are_told_apart(glue):
    victim, culprit = traceback(PEER_GONE, "[rank0]: "), traceback(prefix="[rank3]: ")
    log = "".join(f"{a}{glue}{b}\n" for a, b in zip(victim.splitlines(), culprit.splitlines(), strict=True))
    incident = incident_in(log)
    assert (incident["message"], incident["rank"]) == (SHAPE_ERROR, 3)
    assert [symptom["count"] for symptom in incident["symptoms"]] == [1]


def test_rays_folded_repeats_are_counted():
    line = "(Worker pid=7) successful NUMA node read from SysFS had negative value (-1)"
    assert counts_in(f"{line}\n{line} [repeated 7x across cluster]\n") == {"numa_node": 8}


def test_our_own_output_is_no_event():
    assert counts_in(f"traintail: a.log: {SHAPE_ERROR}\n") == {}


def test_a_metric_named_error_is_no_event():
    assert counts_in("error: 0.0123\nError: 12%\n") == {}


def test_a_class_keeps_its_id_where_a_pci_address_looks_like_a_clock():
    assert counts_in("2024-05-01 10:00:00 ERROR 0000:65:00.0 fell over\n") == {"error_70cbdc5dfa": 1}
