"""A traceback is recognised behind a prefix, whether a format declares it or not."""

import pytest

from tests.support.logs import (
    CPU_NOTICE,
    NOW,
    SHAPE_ERROR,
    by_reference,
    catalog,
    counts_in,
    explained,
    findings,
    incident_in,
    job_of,
    traceback,
)
from traintail.reader.log_reader import LogReader

CHAINED = (
    traceback("KeyError: 'label'").replace("<module>", "load")
    + "\nDuring handling of the above exception, another exception occurred:\n\n"
    + traceback()
)
LOG = f"{CPU_NOTICE}\nstep 15/100 loss 3.4\n{CHAINED}"
# `n` is the line's number, and `s` the second in which it was written.
PREFIXES = {
    "journalctl": "Dec  5 10:00:{s:02} gpu-7 python[4242]: ",
    "journalctl, ISO": "2025-03-01T10:00:{s:02}+0000 gpu-7 python[4242]: ",
    "journalctl, monotonic": "[{n:5}.{n:06}] gpu-7 python[4242]: ",
    "syslog with no pid": "Dec 25 10:00:{s:02} gpu-7 train: ",
    "RFC 5424": "<14>1 2025-03-01T10:00:{s:02}.5Z gpu-7 train 4242 - - ",
    "aws logs tail": "2025-03-01T10:00:{s:02}.000000+00:00 job/algo-1-1798192800 ",
    "logcli": '2025-03-01T10:00:{s:02}Z {{pod="gpt-worker-0"}} ',
    "Grafana": "2025-03-01 10:00:{s:02}.000\t",
    "stern": "gpt-0-x7b2k main ",
    "Compose with no number": "trainer  | ",
    "GitHub Actions": "train\tRun python\t2025-03-01T10:00:{s:02}.1234567Z ",
    "GitLab": "2025-03-01T10:00:{s:02}.123456Z 01E ",
    "BuildKit": "#12 {n}.{s:03} ",
    "Kaggle": "{n}.5s {n} ",
    "cat -n": "{n:6}\t",
    "grep": "logs/train.log:{n}:",
    "an id on each line": "[line=a{n}f{s}] ",
    "brackets in a name": "(train (1/2) *+?) >> ",
}


def behind(prefix, text):
    lines = enumerate(text.splitlines(), 97)
    return "".join((prefix.format(n=n, s=n % 60) + line).rstrip() + "\n" for n, line in lines)


@pytest.mark.parametrize("name", PREFIXES)
def test_a_prefix_changes_neither_cause_nor_counts(name):
    log, keys = behind(PREFIXES[name], LOG), ("class", "message", "user_frame", "line", "step", "state")
    incident, plain = incident_in(log), incident_in(LOG)
    assert [incident[key] for key in keys] == [plain[key] for key in keys]
    assert counts_in(log) == counts_in(LOG)
    assert findings(log) == by_reference(log, every_rule=False)


@pytest.mark.parametrize("launcher", ["[rank3]: ", "3: ", "[default3]:"])
def test_a_launchers_prefix_behind_it_still_gives_the_rank(launcher):
    incident = incident_in(behind("gpt-0-x7b2k main " + launcher, LOG))
    assert (incident["message"], incident["rank"]) == (SHAPE_ERROR, 3)


def test_writers_that_print_in_step_are_told_apart():
    one, other = (
        behind("gpt-worker-0 main ", traceback()),
        behind("gpt-worker-1 main ", traceback("KeyError: 7")),
    )
    log = "".join(map("".join, zip(one.splitlines(True), other.splitlines(True), strict=True)))
    assert counts_in(log) == counts_in(traceback() + traceback("KeyError: 7"))


def test_an_unended_line_before_a_traceback_is_no_prefix():
    log = "step 5 loss " + traceback().replace("<module>", "load") + "step 6 loss nan\n" * 3
    assert "nan_loss" in counts_in(log)


def test_a_restart_at_any_line_keeps_what_was_learned():
    log, snapshot, parts = behind(PREFIXES["stern"], LOG), None, []
    for line in [*log.encode().splitlines(True), b""]:
        reader = LogReader(catalog(), snapshot)
        reader.feed(line, NOW) if line else reader.finish()
        parts.append(reader.take())
        snapshot = reader.snapshot()
    assert job_of(*parts)["classes"] == explained(LOG)["classes"]


@pytest.mark.parametrize(
    "name", ["journalctl", "syslog with no pid", "RFC 5424", "logcli", "GitHub Actions", "GitLab"]
)
def test_a_known_prefix_needs_no_traceback(name):
    assert explained(behind(PREFIXES[name], "traintail: exit 137"))["outcome"]["exit_code"] == 137
