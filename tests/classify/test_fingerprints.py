"""Class ids are kept for ever, so these hashes are too."""

from pathlib import Path

import pytest

from tests.support.processes import traintail
from traintail.classify.fingerprint import fingerprint

# Each line: a message, its hash and its template.
GOLDEN = [line.split("\t") for line in Path(__file__).with_name("fingerprints.tsv").read_text().splitlines()]


def test_the_command_prints_the_golden_hashes_and_templates():
    printed = traintail("rules", "fingerprint", input="".join(row[0] + "\n" for row in GOLDEN)).stdout
    assert [line.split("\t") for line in printed.splitlines()] == [row[1:] for row in GOLDEN]


@pytest.mark.parametrize(
    ("form", "one", "other"),
    [
        ("ValueError: bad sample {}", "7", "123456"),
        ("ValueError: loss is {}", "1.5e-07", "-3.25"),
        ("ValueError: got {}", "(3, 4)", "(8, 224, 224, 3)"),
        ("ValueError: got {}", "[None, 4]", "[2, 4, 9]"),
        ("OSError: cannot read {}", "/data/a/b.bin", "/mnt/x.npy"),
        ("OSError: cannot read {}", "s3://a/b", "s3://other/key/7"),
        ("RuntimeError: at {}", "0x7f3a2c", "0xdeadbeef"),
        ("RuntimeError: lost {}", "10.0.0.2:29500", "192.168.1.77:80"),
        ("RuntimeError: lost {}", "gpu-07", "node112.cluster.local"),
        ("RuntimeError: run {}", "3fa1c29b-07aa-4e11-9c55-0242ac120002", "00000000-1111-2222-3333-abcdefabcdef"),
        ("ValueError: bad label {}", "'cat'", "'golden retriever'"),
        ("RuntimeError: needs {}", "512 MiB", "1.5 GiB"),
        ("{}: no", "torch.OutOfCheeseError", "torch.cuda.OutOfCheeseError"),
    ],
)  # fmt: skip
def test_what_varies_is_masked(form, one, other):
    assert fingerprint(form.format(one)) == fingerprint(form.format(other))


@pytest.mark.parametrize(
    ("form", "one", "other"),
    [
        ("ModuleNotFoundError: No module named '{}'", "cv2", "cv3"),
        ("AttributeError: 'Config' object has no attribute '{}'", "lr", "depth"),
        ("KeyError: '{}'", "loss", "labels"),
        ("{}: no", "KeyError", "IndexError"),
    ],
)
def test_what_is_the_point_is_kept(form, one, other):
    assert fingerprint(form.format(one))[0] != fingerprint(form.format(other))[0]


def test_a_fingerprint_does_not_depend_on_the_messages_before_it():
    for _ in range(3):
        assert fingerprint("cannot read weights.h5 at 12")[1] == "cannot read <path> at <*>"
        assert fingerprint("cannot read weights.h7 at 12")[1] == "cannot read <*> at <*>"
