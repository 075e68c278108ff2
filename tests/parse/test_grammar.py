"""These tests follow from the declared formats, so a new format is tested by its own examples."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.logs import by_reference, catalog, explained, findings, traceback
from traintail.classify.loading import load_classifier
from traintail.model import SEVERITY_ORDER
from traintail.parse.formats import ALL_FORMATS, TABLES, headers, prefixes, progress
from traintail.parse.formats.format import level_in
from traintail.parse.lines import lines_of
from traintail.parse.milestones import TABLES as MILESTONES
from traintail.parse.needles import relaxed
from traintail.parse.prefixes import Stream
from traintail.parse.progress import COUNTERS, FIELDS, SECONDS
from traintail.parse.splitting import split_line
from traintail.reader.envelopes import ENVELOPES

CAUGHT = traceback("KeyError: 'label'").replace("<module>", "load")


def examples_of(*tables, where=lambda _: True):
    pairs = [
        (each, text) for table in tables for each in table.formats if where(each) for text in each.examples
    ]
    return pytest.mark.parametrize(("declared", "example"), pairs, ids=[text[:60] for _, text in pairs])


def match_of(declared, example):
    match = declared.regex.search(example.lower() if isinstance(declared, progress.Spelling) else example)
    assert match, f"{declared.pattern} does not match its example. Progress is matched in lower case."
    return match


def test_every_format_has_an_example():
    assert [each.pattern for each in ALL_FORMATS if not each.examples] == []


@pytest.mark.parametrize(
    ("table", "allowed"),
    [
        (prefixes.LAUNCHERS, {*Stream.__struct_fields__}),
        (headers.HEADERS, {"message", "rank", "level", *SEVERITY_ORDER}),
        (progress.PROGRESS, {*FIELDS, *SECONDS}),
    ],
)
def test_a_pattern_names_only_groups_that_the_parser_reads(table, allowed):
    unknown = {name for each in table.formats for name in each.regex.groupindex} - allowed
    assert not unknown, f"No parser reads {unknown}. This table's groups are {sorted(allowed)}."


@examples_of(*TABLES.values())
def test_the_fast_path_reads_an_example_as_the_reference_does(declared, example):
    match_of(declared, example)
    # Lines with other digits come first, so that the example meets their entry in the line cache.
    lines = "\n".join([*[re.sub("[0-9]", "8", example)] * 3, example, example])
    for name, wrap in ENVELOPES.items():
        assert findings(wrap(lines)) == by_reference(wrap(lines), every_rule=False), name


@pytest.mark.parametrize("declared", ALL_FORMATS, ids=lambda each: each.examples[0][:60])
@settings(max_examples=10)
@given(data=st.data())
@pytest.mark.slow
def test_a_needle_is_in_whatever_its_pattern_matches(declared, data):
    greedy = re.sub(r"(?<=[*+}])(?<!\\.)\+", "", declared.pattern)  # Hypothesis has no possessive repeats.
    alphabet = sorted({*map(chr, range(32, 127)), "\t", *declared.pattern})
    text = data.draw(st.from_regex(greedy, alphabet=alphabet))
    assert re.search(relaxed(declared.pattern).encode(), text.encode() + b"\n")


@examples_of(prefixes.LAUNCHERS)
def test_a_prefix_is_stripped_and_names_the_writer(declared, example):
    match, (line,) = match_of(declared, example), lines_of(example, 1)
    named = {name: value for name, value in match.groupdict().items() if value}
    assert (line.text, {name: str(getattr(line.stream, name)) for name in named}) == (
        example[match.end() :],
        named,
    )


@examples_of(headers.HEADERS, headers.LEVEL_WORDS)
def test_a_header_is_stripped_and_gives_the_level(declared, example):
    match, (line,) = match_of(declared, example), lines_of(example, 1)
    assert line.level == level_in(match) is not None
    assert (match.groupdict().get("message") or example[match.end() :]).endswith(line.text)


@examples_of(*MILESTONES.values())
def test_a_milestone_is_marked(declared, example):
    kinds = [kind for kind, table in MILESTONES.items() if declared in table.formats]
    assert [mark.kind for mark in findings(example).timeline] == kinds


@examples_of(progress.PROGRESS, where=lambda each: not each.loose)
def test_a_spelling_gives_its_numbers(declared, example):
    found = findings(example).progress
    assert found, "The line is not taken for progress."
    for name, text in match_of(declared, example).groupdict().items():
        value = text and float(text.replace(",", ""))
        if name in SECONDS:
            name, value = "steps_per_second", 1 / (value * SECONDS[name])
        assert text is None or getattr(found, name) == pytest.approx(value)


@examples_of(progress.PROGRESS, where=lambda each: each.regex.groupindex.keys() & COUNTERS)
def test_a_job_that_goes_on_in_any_spelling_has_survived_its_traceback(declared, example):
    match = match_of(declared, example)
    place = match.start(next(name for name in COUNTERS if name in declared.regex.groupindex))
    lines = [f"{example[:place]}{digit}{example[place + 1 :]}\n" for digit in "345"]
    assert explained(CAUGHT + lines[0])["state"] == "failed"
    assert explained(CAUGHT + "".join(lines))["incidents"] == []


@examples_of(*TABLES.values(), where=lambda each: each.split_before is not None)
def test_a_glued_line_is_split(declared, example):
    assert example in [split_line(start + example)[-1] for start in ("[====] 50%", "epoch 1 ")]


@pytest.mark.parametrize(
    "spelling", ["train_step={}", "num_updates={}", "Epoch 3: 5%| | {}/99 [00:10<00:10]"]
)
def test_a_caught_traceback_before_fifty_steps_is_no_failure(spelling):
    job = explained(CAUGHT + "".join(spelling.format(step) + "\n" for step in range(50)))
    assert (job["incidents"], job["progress"]["step"]) == ([], 49)


@pytest.mark.parametrize(
    "spelling", ["{{'loss': 0.1{}, 'epoch': 0.01}}", "train/step {}", "micro-batch {}", '{{"step": {}.0}}']
)
def test_any_counter_that_moves_shows_that_a_job_went_on(spelling):
    assert explained(CAUGHT + "".join(spelling.format(step) + "\n" for step in range(3)))["incidents"] == []


@pytest.mark.parametrize(
    "summary",
    [
        "wandb: Run summary:\nwandb:  epoch 3\nwandb: train_loss 0.53\nwandb: train/global_step 70\n",
        "epoch 3\nval_loss 0.61\neval_loss 0.62\ntest_loss 0.63\n",
    ],
)
def test_a_summary_at_the_exit_does_not(summary):
    assert explained(CAUGHT + summary)["state"] == "failed"


@pytest.mark.parametrize("line", ["WARNING: cache miss, e.what(): no key", "no plugin, what(): not found"])
def test_a_line_that_quotes_a_native_error_is_not_split(line):
    assert split_line(line) == [line]


def test_a_users_own_spelling_also_shows_that_a_job_went_on(tmp_path):
    (tmp_path / "site.yaml").write_text(r"progress: ['tick (?P<step>\d+)']")
    log = CAUGHT + "tick 1\ntick 2\ntick 3\n"
    assert explained(log)["state"] == "failed"
    assert explained(log, load_classifier([str(tmp_path)]))["incidents"] == []


@pytest.mark.parametrize("level", ["Error", "Critical", "crit", "ERROR", "Warn", "Fatal"])
@pytest.mark.parametrize("key", headers.JSON_LEVEL_KEYS)
def test_a_json_record_is_found_by_its_level(key, level):
    assert len(findings(f'{{"{key}": "{level}", "message": "the pump is dry"}}\n', catalog()).tallies) == 1
