"""The fast paths give what the reference path gives, however the bytes are cut."""

import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.classify.test_catalog import RULES
from tests.parse.test_records import SAME_CAUSE
from tests.support import needs
from tests.support.logs import CPU_NOTICE, NOW, by_reference, catalog, findings, job_of, with_other_numbers
from traintail.parse.formats import ALL_FORMATS
from traintail.reader.envelopes import ENVELOPES
from traintail.reader.log_reader import LogReader

EXAMPLES = [text for rule in RULES for text in (*rule.examples, *rule.counterexamples)]
EXAMPLES += [text for each in ALL_FORMATS for text in each.examples]
FILLERS = [
    "step 1 loss 2.5",
    "step 2 loss 2.1",
    "step 3 loss 1.9",
    "ok\n" * 70,
    "  indented",
    "Training finished",
]
MESSAGES = st.sampled_from(EXAMPLES) | st.sampled_from(list(SAME_CAUSE.values())) | st.sampled_from(FILLERS)


def with_other_digits(text, digits):
    return re.sub(r"\d", digits, text)


@st.composite
def logs(draw):
    messages = draw(st.lists(MESSAGES, min_size=1, max_size=6))
    # Lines that differ only in their digits are cached.
    chance = random.Random(draw(st.integers(0, 99)))
    again = [with_other_numbers(text, chance) for text in messages * draw(st.integers(0, 4))]
    return ENVELOPES[draw(st.sampled_from(list(ENVELOPES)))]("\n".join(messages * 2 + again))


@settings(max_examples=40)
@given(logs())
@pytest.mark.slow
def test_the_prefilter_and_the_line_cache_change_nothing(log):
    assert findings(log) == by_reference(log)


@pytest.mark.slow
def test_a_cached_line_does_not_hide_a_telling_number():
    for text in (text for text in EXAMPLES if re.search(r"\d", text)):
        others = [with_other_digits(text, digits) for digits in ("8", "8", "88", "888", "8888")]
        for lines in ([*others, text], [text, text, *others]):
            log = "\n".join([*lines, ""])
            assert findings(log) == by_reference(log, every_rule=False), log


@pytest.mark.parametrize("envelope", ["plain", "CRI", "srun and torchrun", "after a progress bar"])
@pytest.mark.slow
def test_a_flood_of_warnings_is_counted_as_if_read_line_by_line(envelope):
    chance = random.Random(1)
    usual = [CPU_NOTICE, "/work/data.py:41: UserWarning: sample 7 has no label", "WARNING: slow shard 12"]
    usual += ["NCCL WARN Cuda failure 'out of memory'", "ERROR: shard 12 is lost", "step 5 loss 1.5"]
    rare = ["  warnings.warn('CUDA out of memory')", "Saving checkpoint to /ckpt/500", *EXAMPLES[::40]]
    lines = [chance.choice(rare if chance.random() < 0.03 else usual) for _ in range(3000)]
    log = ENVELOPES[envelope](with_other_numbers("\n".join(lines), chance))
    assert findings(log) == by_reference(log, every_rule=False)


@pytest.mark.parametrize(
    "log", ["ValueError[rank5]:     main()\n", "KeyError\t\n", "E20250301 100000.1 12 a.cc:12] no disk\n"]
)
def test_the_block_scan_finds_an_error_in_a_rare_form(log):
    assert findings(log).tallies
    assert findings(log) == by_reference(log)


STACK_LINES = [
    "Traceback (most recent call last):",
    '  File "/work/train.py", line 80, in <module>',
    '  File "/work/model.py", line 31, in forward',
    '  File "/opt/lib/python3.11/site-packages/torch/nn/linear.py", line 116, in forward',
    '  File "/work/loader.py", line 7 in wait',
    '  File "C:\\work\\train.py", line 3, in run',
    '  File "/work/a.py", line 3, in f ValueError: glued on',
    "    return self.head(features[:, 0])",
    "    with torch.no_grad():",
    "           ^^^^^^^^^^^^^^^^^^",
    '    print("x") File "/work/b.py", line 9, in g',
    "    step(5)slurmstepd: error: *** JOB 7 CANCELLED DUE TO TIME LIMIT ***",
    "    x = y[0m",
    "    log(ERROR, message)",
    "    KeyError",
    "    3: a task's prefix",
    '  File "/var/spool/slurmstepd/job7/run.py", line 2, in main',
    "    f(x)During handling of the above exception, another exception occurred:",
    "    raise ValueError(name)",
    "    errors.NotFoundError(x)",
    "    x = " + "y" * 500,
    "",
    "KeyError: 'label'",
    "Fatal Python error: Aborted",
    "Thread 0x00007f3a (most recent call first):",
    "step 5 loss 1.5",
]
PREFIXES = [
    "",
    "[rank1]: ",
    "[rank2]:",
    "[default0]:",
    " 3: ",
    "[1,0]<stderr>:",
    "wandb: ERROR ",
    "2025-03-01T10:00:00.5Z stderr F ",
    "[10:00:00] ",
]


@settings(max_examples=120)
@given(
    st.lists(st.sampled_from(STACK_LINES[:5] * 2 + STACK_LINES), min_size=4, max_size=40),
    st.lists(st.sampled_from(PREFIXES), min_size=1, max_size=2),
    st.sampled_from(["\n", "\r\n"]),
)
def test_generated_tracebacks_give_the_same(lines, prefixes, ending):
    log = "".join(f"{prefixes[n // 7 % len(prefixes)]}{line}{ending}" for n, line in enumerate(lines))
    assert findings(log) == by_reference(log, every_rule=False)


@pytest.mark.parametrize(
    "file", sorted(needs.REPOSITORY.glob("tests/*/fixtures/**/*.log")), ids=lambda file: file.name
)
def test_fixtures_give_the_same(file):
    assert findings(file.read_bytes()) == by_reference(file.read_bytes())


@pytest.mark.slow
def test_real_logs_give_the_same_by_every_shortcut():
    files, chance = sorted(needs.corpus().rglob("*.log")), random.Random(1)
    assert len(files) > 100
    for file in files:
        log = file.read_bytes()
        log += with_other_numbers(log[-20_000:].decode(errors="replace"), chance).encode()
        assert findings(log) == by_reference(log, every_rule=False), file.name


@settings(max_examples=150)
@given(logs(), st.lists(st.tuples(st.integers(1, 400), st.booleans()), min_size=1, max_size=20))
@pytest.mark.slow
def test_cuts_and_restarts_change_no_class_count_or_cause(log, cuts):
    reader, parts, start = LogReader(catalog()), [], 0
    for size, restarts in [*cuts, (len(log), False)]:
        reader.feed(log[start : start + size], NOW)
        start += size
        parts.append(reader.take())
        if restarts:
            reader = LogReader(catalog(), reader.snapshot())
    reader.finish()
    assert essence(job_of(*parts, reader.take())) == essence(job_of(findings(log)))


def essence(job):
    causes = [
        [incident[key] for key in ("class", "line", "rank", "message")] for incident in job["incidents"]
    ]
    return job["lines"], {entry["class"]: entry["count"] for entry in job["classes"]}, causes
