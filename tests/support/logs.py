"""Logs to test with, and what the pipeline makes of them in this process."""

import functools
import re
from unittest import mock

from traintail import compiled
from traintail.classify import unknown
from traintail.classify.classifier import Classifier
from traintail.classify.loading import load_classifier
from traintail.model import Batch, Origin, Reading
from traintail.parse.formats.format import Table
from traintail.parse.splitting import split_line
from traintail.reader.log_reader import LogReader
from traintail.store.database import Database
from traintail.store.ledger import Ledger
from traintail.store.queries import explained_jobs

NOW = 1_750_000_000.0
SHAPE_ERROR = "RuntimeError: mat1 and mat2 shapes cannot be multiplied (32x512 and 768x10)"
CPU_NOTICE = (
    "2024-05-01 10:00:00.123456: I tensorflow/core/platform/cpu_feature_guard.cc:193] Your CPU supports "
    "instructions that this TensorFlow binary was not compiled to use: AVX2 FMA"
)


def traceback(exception=SHAPE_ERROR, prefix=""):
    lines = [
        "Traceback (most recent call last):",
        '  File "/work/train.py", line 80, in <module>',
        "    main()",
        '  File "/work/model.py", line 31, in forward',
        "    return self.head(features)",
        '  File "/opt/venv/lib/python3.11/site-packages/torch/nn/modules/linear.py", line 116, in forward',
        "    return F.linear(input, self.weight, self.bias)",
        *exception.split("\n"),
    ]
    return "".join(f"{prefix}{line}\n" for line in lines)


def with_other_numbers(text, chance):
    """Now and then of another length, too."""

    def draw(number):
        length = max(len(number[0]) + chance.choice([0] * 12 + [-1, 1, 4]), 1)
        return "".join(chance.choices("0123456789", k=length))

    return re.sub("[0-9]+", draw, text)


@functools.cache
def catalog():
    return load_classifier()


def findings(log, classifier=None, at=NOW):
    reader = LogReader(classifier or catalog())
    reader.feed(log.encode() if isinstance(log, str) else log, at)
    reader.finish()
    return reader.take()


def by_reference(log, *, every_rule=True):
    """Read with no prefilter, no line cache and no compiled loop. Trying every rule is too slow for a corpus."""
    classifier = Classifier(catalog().rulebook, prefilter=False)
    if not every_rule:
        classifier._matcher = catalog()._matcher
    for cached in (split_line, unknown._first):  # They hold what a prefilter has found.
        cached.cache_clear()
    with (
        mock.patch.object(compiled, "IS_BUILT", False),
        mock.patch.object(Table, "candidates", lambda table, _: range(len(table.formats))),
    ):
        return findings(log, classifier)


def job_of(*parts):
    """As `scan` gives it in JSON, from one source's findings."""
    ledger = Ledger(Database())
    readings = [Reading("train", "train.log", Origin("train", "train"), NOW, part) for part in parts]
    readings[-1].closed = True
    ledger.commit(Batch(readings), NOW)
    ledger.conclude(NOW)
    with ledger.database.snapshot() as db:
        return explained_jobs(db)[0]


def explained(log, classifier=None):
    return job_of(findings(log, classifier))


def incident_in(log, classifier=None):
    (incident,) = explained(log, classifier)["incidents"]
    return incident


def counts_in(log, classifier=None):
    return {entry["class"]: entry["count"] for entry in explained(log, classifier)["classes"]}


def with_rays_report(log, status):
    """Add what Ray's job client prints when the job that wrote this log has failed."""
    report = (
        "2026-01-01 10:00:00,123\tERR cli.py:74 -- Job 'tune-x7k2p' failed\n"
        "2026-01-01 10:00:00,123\tINFO cli.py:88 -- Status message: Job entrypoint command failed with exit code "
        f"{status}, last available logs (truncated to 20,000 chars):\n"
    )
    return log + report + "".join(log.splitlines(keepends=True)[-10:])
