"""This module runs the command once, from the start line to the exit line."""

import contextlib
import os
import signal
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from msgspec import json

from traintail.logging_setup import PREFIX
from traintail.notify.options import NotifyOptions
from traintail.wrapper.explanation import Explanation
from traintail.wrapper.isolation import TaskError, isolated
from traintail.wrapper.launch import LaunchError, become, launch
from traintail.wrapper.streams import open_relays
from traintail.wrapper.supervisor import STOPS, Supervisor, is_from_terminal
from traintail.wrapper.tail import in_order

_SIGNAL_LINES: dict[int, str] = {signal.SIGTERM: "signal TERM", signal.SIGINT: "signal INT"}
_SIGNAL_LINE_SECONDS = 0.2  # A signal waits so long for its line, which should precede the command's answer.
_STUCK_SECONDS = 5.0  # After a recent order to stop, a stuck consumer is given up in this time.
_RECENT_STOP_SECONDS = 60.0


class MessageSettings(NamedTuple):
    options: NotifyOptions
    job: str | None
    owner: str | None


class Settings(NamedTuple):
    command: list[str]
    rules: Sequence[str]
    diagnosis_timeout: float
    messages: MessageSettings | None


class Result(NamedTuple):
    status: int  # This is as a shell gives it.
    verdict: str | None = None  # There is none after a success, an order to stop, or no diagnosis.
    history: str = ""


class NextAttempt(NamedTuple):
    """This attempt follows if the verdict is `retry`."""

    name: str
    pause: float


def run_once(settings: Settings, history: str, following: NextAttempt | None) -> Result:
    """Run the command, and wait out the pause if it is to run again. Only the main thread may call this."""
    try:
        attempt = _Attempt(settings, history)
    except Exception as error:  # It may lack descriptors or threads that the command can do without.
        complain(f"{PREFIX}running the command unwrapped: {error}")
        try:
            become(settings.command)
        except LaunchError as failure:
            complain(str(failure))
            return Result(failure.status)
    return attempt.run(following)


def complain(line: str) -> None:
    with contextlib.suppress(OSError):
        os.write(2, os.fsencode(line + "\n"))


class _Attempt:
    def __init__(self, settings: Settings, history: str) -> None:
        self._settings, self._command, self._history = settings, settings.command, history
        self._supervisor = Supervisor(self._on_signal)
        self._relays = open_relays()
        self._stderr = self._relays[-1].output
        self._pid: int | None = None  # It is set only while the command runs.
        self._status: int | None = None
        self._missed: set[signal.Signals] = set()  # These came before the command could get them.
        self._signal_lines: list[tuple[float, str]] = []
        self._stopped_at = self._ended_at = float("-inf")
        self._stop_signal = 0  # Someone other than the command has sent this order to stop.
        self._launch_error = ""  # This is set if the command could not be started.

    def run(self, following: NextAttempt | None) -> Result:
        self._stderr.say(f"{PREFIX}start")
        try:
            status = self._run_command()
        except LaunchError as error:
            status, self._launch_error = error.status, str(error)
            self._stderr.say(self._launch_error)
        self._status, self._ended_at = status, time.monotonic()
        exit_line = f"{PREFIX}exit {status}"
        lines = [*self._signal_lines, (time.time(), exit_line)]
        for relay in self._relays:
            relay.finish()
        is_copied = self._wait_for_consumer(lambda: all(relay.is_done for relay in self._relays))
        is_suspect = self._launch_error or (is_copied and self._may_have_failed(status))
        found = self._explanation(lines) if is_suspect else Explanation()
        verdict = found.verdict if status and found.is_by_all_rules and not self._stop_signal else None
        following = following if verdict == "retry" else None
        notes = "" if self._launch_error else found.report
        if following:
            notes += f"\n{following.name} begins in {following.pause:g} s"
        elif found.job and found.verdict and self._settings.messages:
            notes += "\n" + self._notify(found.job, self._settings.messages)
        # The parser would not skip a line that held only the prefix.
        said = [PREFIX + line for line in notes.splitlines() if line.strip()]
        self._wait_for_consumer(self._stderr.say(*self._losses(), *said, exit_line).is_set)
        for relay in self._relays:
            relay.hand_over()
        if following and self._supervisor.wait_until(lambda: self._stop_signal, following.pause):
            return Result(128 + self._stop_signal, None, found.history)
        return Result(status, None if self._stop_signal else verdict, found.history)

    def _run_command(self) -> int:
        try:
            process = launch(self._command, self._relays[0].commands_end, self._relays[-1].commands_end)
        finally:
            for relay in self._relays:
                os.close(relay.commands_end)
        self._pid, self._missed = process.pid, signal.sigpending()
        self._supervisor.watch(process.pid)
        self._supervisor.wait_until(lambda: self._supervisor.status_of(process.pid) is not None)
        self._pid, process.returncode = None, self._supervisor.status_of(process.pid) or 0
        return process.returncode

    def _on_signal(self, info: signal.struct_siginfo) -> None:
        number = signal.Signals(info.si_signo)
        if number in (signal.SIGWINCH, signal.SIGCONT):
            # The terminal's own signal may have reached the command before the new size did.
            if sum(relay.follow_window_size() for relay in self._relays):
                os.killpg(0, signal.SIGWINCH)
            return
        if number in STOPS:
            self._stopped_at = time.monotonic()
            self._stop_signal = self._stop_signal if info.si_pid == self._pid else number
        if number in _SIGNAL_LINES and self._is_a_cancellation(info):
            self._write_signal_line(info)
        if self._pid is not None:
            with contextlib.suppress(OSError):  # The command may have become another user.
                has_it = is_from_terminal(info) and os.getpgid(self._pid) == os.getpgrp()
                if not has_it or number in self._missed:
                    os.kill(self._pid, number)
            self._missed.discard(number)

    def _is_a_cancellation(self, info: signal.struct_siginfo) -> bool:
        if self._pid is None:
            # A scheduler signals one process after another. Any other ending was the command's own.
            return self._status == 128 + info.si_signo
        return info.si_pid != self._pid  # A script may clean up after a failure with `kill 0`.

    def _write_signal_line(self, info: signal.struct_siginfo) -> None:
        line = PREFIX + _SIGNAL_LINES[info.si_signo]
        self._signal_lines.append((time.time(), line))
        after_echo = is_from_terminal(info) and os.isatty(2)  # The terminal has printed ^C.
        self._stderr.say(line, after_echo=after_echo).wait(_SIGNAL_LINE_SECONDS)

    def _wait_for_consumer(self, is_done: Callable[[], bool]) -> bool:
        """Wait for as long as the consumer needs, unless we have been told to stop."""
        since = time.monotonic() - _RECENT_STOP_SECONDS
        self._supervisor.wait_until(lambda: is_done() or self._stopped_at > since)
        return self._supervisor.wait_until(is_done, _STUCK_SECONDS)

    def _may_have_failed(self, status: int) -> bool:
        if status == 128 + signal.SIGPIPE:
            return not any(relay.output.is_broken for relay in self._relays)
        return status != 0 or any(relay.tail.pieces for relay in self._relays)

    def _losses(self) -> list[str]:
        outputs = (relay.output for relay in self._relays)
        return [
            f"{PREFIX}lost {x.lost_bytes:,} bytes of output: {x.lost_because}"
            for x in outputs
            if x.lost_bytes
        ]

    def _explanation(self, wrapper_lines: list[tuple[float, str]]) -> Explanation:
        rules = self._settings.rules
        try:
            return self._diagnose(wrapper_lines, rules)
        except TaskError as error:
            failed = Explanation(f"no diagnosis: {error}", is_by_all_rules=False)
        # A fault in the user's rules must not cost the message as well.
        if rules and self._settings.messages and self._stopped_at < self._ended_at:
            with contextlib.suppress(TaskError):
                failed.job = self._diagnose(wrapper_lines, ()).job
        return failed

    def _diagnose(self, wrapper_lines: list[tuple[float, str]], rules: Sequence[str]) -> Explanation:
        def task() -> str:
            from traintail.wrapper.diagnosis import explanation

            tails = [relay.tail for relay in reversed(self._relays)]
            log, dropped = in_order(*tails), sum(tail.dropped_lines for tail in tails)
            if self._launch_error:
                log = [(wrapper_lines[-1][0], os.fsencode(self._launch_error + "\n"))]
            program = os.fsencode(os.path.basename(self._command[0])).decode(errors="replace")
            return explanation(
                log, wrapper_lines, rules, program=program, lines_before=dropped, history=self._history
            )

        return json.decode(self._in_child(task), type=Explanation)

    def _notify(self, job: dict[str, Any], to: MessageSettings) -> str:
        deadline = (
            time.monotonic() + 0.9 * self._settings.diagnosis_timeout
        )  # It must still say what it sent.

        def task() -> str:
            from traintail.wrapper.messages import tell_owner

            return tell_owner(job, self._command, *to, deadline)

        try:
            return self._in_child(task)
        except TaskError as error:
            return f"no message: {error}"

    def _in_child(self, task: Callable[[], str]) -> str:
        seconds = self._settings.diagnosis_timeout
        return isolated(task, self._supervisor, seconds, lambda: self._stopped_at > self._ended_at)
