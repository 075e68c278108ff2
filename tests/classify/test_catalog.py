"""The rules that we ship."""

import typing
from pathlib import Path

import pytest

from tests.support.logs import catalog, counts_in, incident_in, traceback
from traintail.classify.loading import read_rule_files
from traintail.classify.schema import parse_rule_file
from traintail.model import FAILING, Category
from traintail.reader.rule_checks import failed_examples

FILES = {name: parse_rule_file(name, content) for name, content in read_rule_files([])[0]}
RULES = [rule for rules in FILES.values() for rule in rules]


@pytest.mark.parametrize("file", FILES)
def test_examples_get_their_class_in_every_envelope(file):
    checks = (
        failed_examples(rule.id, rule.examples, rule.counterexamples, catalog()) for rule in FILES[file]
    )
    assert [failure for failures in checks for failure in failures] == []


def test_no_two_rules_share_a_title():
    titles = [rule.title for rule in RULES]
    assert sorted(titles) == sorted(set(titles))


def test_every_rule_has_a_title_advice_and_an_example():
    assert [rule.id for rule in RULES if not (rule.title and rule.advice and rule.examples)] == []


def test_no_id_is_used_twice():
    assert len({rule.id for rule in RULES}) == len(RULES)


def test_every_category_of_failure_has_a_cause():
    failures = set(typing.get_args(Category)) - {"unknown", "platform", "deprecation", "performance"}
    assert failures <= {rule.category for rule in RULES if rule.severity in FAILING and rule.role == "cause"}


def test_the_catalog_can_be_scanned_in_blocks():
    assert not any(x.hits_every_line for x in (catalog().block_scanner, catalog().progress_scanner))


@pytest.mark.parametrize("kind", ["RuntimeError", "ValueError", "TypeError", "OSError", "AssertionError"])
def test_no_rule_is_a_catch_all(kind):
    (name,) = counts_in(traceback(f"{kind}: the flux capacitor is haunted"))
    assert name.startswith(kind.lower() + "_")


@pytest.mark.parametrize(
    ("exception", "category"),
    [("KeyError: 'haunted'", "code"), ("acme.ShapeError: no", "shape"), ("acme.CheckpointError: no", "checkpoint")],
)  # fmt: skip
def test_an_unknown_exception_gets_the_category_of_its_type(exception, category):
    assert incident_in(traceback(exception))["category"] == category


def test_no_released_id_is_gone():
    released = Path(__file__).with_name("class_ids.txt").read_text().split()
    assert set(released) == {rule.id for rule in RULES}, "add a new rule's id to the file, and remove none"
