"""What a test needs from the machine. A lack skips the test, except in CI, where it fails."""

import os
import shutil
from pathlib import Path

import pytest

from traintail import compiled

REPOSITORY = Path(__file__).resolve().parents[2]
SHARED = REPOSITORY.parent / "shared"


def lacking(reason, remedy=".ci/install should provide it"):
    if os.environ.get("CI"):
        pytest.fail(f"{reason}; {remedy}")
    pytest.skip(reason)


def program(*names):
    """The path of the first of these programs that is installed."""
    path = os.pathsep.join([str(REPOSITORY / ".tools/bin"), os.environ["PATH"], "/usr/sbin"])
    for name in names:
        if found := shutil.which(name, path=path):
            return found
    return lacking(f"{names[0]} is not installed")


def compiled_loops():
    if not compiled.IS_BUILT:
        lacking("traintail was installed without a C compiler or Python's headers")


def corpus():
    """The labelled logs, which belong to others and so lie beside the repository."""
    if not (SHARED / "corpus").is_dir():
        if os.environ.get("TRAINTAIL_TEST_WITHOUT_CORPUS"):
            pytest.skip("this machine cannot have ../shared/corpus")
        lacking("../shared/corpus is missing", "put it there, or set TRAINTAIL_TEST_WITHOUT_CORPUS=1")
    return SHARED / "corpus"
