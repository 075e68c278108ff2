import signal

import pytest

from tests.exec.wrapping import CRASH, START, exit_line, python, read_until, sh

QUICK = ("--retries", "3", "--retry-pause", "10ms")
CODES = ("--exit-on-stop", "42", "--exit-on-retry", "75")
HTTP = "raise OSError('503 Server Error: Service Unavailable for url: https://data.example/a')"
ECC = "raise RuntimeError('CUDA error: uncorrectable ECC error encountered')"
UNKNOWN = "raise RuntimeError('the flux tables drifted apart')"


def trainer(folder, error, *, steps="10 * run", succeeds_in=99):
    return python(
        f"run = len(os.listdir({str(folder)!r})) + 1\nopen(f'{folder}/{{run}}', 'w').close()\n"
        f"for step in range({steps}): print(f'step {{step}} loss 2.0')\nif run < {succeeds_in}: {error}"
    )


@pytest.mark.parametrize(
    ("error", "how", "runs", "status"),
    [
        (CRASH, {}, 1, 42),
        (ECC, {}, 1, 75),
        (HTTP, {"succeeds_in": 3}, 3, 0),
        (HTTP, {}, 4, 75),
        (HTTP, {"steps": "10"}, 2, 42),
        (UNKNOWN, {}, 2, 42),
        ("os.kill(os.getpid(), signal.SIGTERM)", {}, 1, 42),
        ("os.kill(os.getpid(), signal.SIGKILL)", {}, 1, 42),
    ],
    ids=["shape", "bad GPU", "passes", "lasts", "same step", "unknown", "TERM", "KILL"],
)
def test_it_runs_again_only_where_that_can_help(run, tmp_path, error, how, runs, status):
    found, _, errors = run(*trainer(tmp_path, error, **how), flags=(*QUICK, *CODES))
    assert (found, errors.count(START), errors.count(b"traintail: exit ")) == (status, runs, runs)
    assert errors.count(b" of 3 begins in ") == runs - 1
    assert not errors.endswith((exit_line(42), exit_line(75)))  # A daemon needs the command's own status.


@pytest.mark.parametrize(
    ("command", "flags", "status"),
    [
        (python(CRASH), ("--exit-on-retry", "75"), 1),
        (sh("exit 130"), CODES, 130),
        (sh(f'python3 -c "{CRASH}"; true'), CODES, 0),
        (python(HTTP), (*CODES, "--rules", "/no/such/rules.yaml"), 1),
        (["no-such-program"], CODES, 42),
    ],
    ids=["no code for the verdict", "Ctrl-C", "exit 0", "no diagnosis", "not found"],
)
def test_these_run_once(run, command, flags, status):
    found, _, errors = run(*command, flags=(*QUICK, *flags))
    assert (found, errors.count(START)) == (status, 1)


def test_a_signal_ends_it_though_the_command_then_fails_in_a_way_that_may_pass(start):
    code = f"def stop(*_): {HTTP}\nsignal.signal(signal.SIGHUP, stop)\nprint('ready')\ntime.sleep(60)"
    process = start(*python(code), flags=(*QUICK, *CODES))
    read_until(process.stdout, b"ready\n")
    process.send_signal(signal.SIGHUP)
    assert (process.communicate()[1].count(START), process.returncode) == (1, 1)


def test_a_signal_ends_the_pause(start):
    process = start(*python(HTTP), flags=("--retries", "1", "--retry-pause", "1h", *CODES))
    read_until(process.stderr, exit_line(1))
    process.terminate()
    assert (START in process.communicate()[1], process.returncode) == (False, 143)


def test_a_history_file_carries_failures_over_a_schedulers_retries_until_a_success(run, tmp_path):
    flags = (*CODES, "--history", tmp_path / "new/history.json")
    commands = (python(UNKNOWN), python(UNKNOWN), ["true"], python(UNKNOWN))
    assert [run(*command, flags=flags)[0] for command in commands] == [75, 42, 0, 75]


def test_another_file_that_is_given_as_the_history_is_left_alone(run, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("my notes")
    status, _, errors = run(*python(UNKNOWN), flags=(*CODES, "--history", notes))
    assert (status, b"is not one that traintail wrote" in errors) == (75, True)
    assert (run("true", flags=("--history", notes))[0], notes.read_text()) == (0, "my notes")
