"""This follows a tutorial as its reader would: it types the page's commands into one shell, in order."""

import contextlib
import itertools
import os
import re
import signal
import subprocess
import time
from pathlib import Path

from tests.deploy.kubelet import replace_all
from tests.support.needs import REPOSITORY
from tests.support.processes import TRAINTAIL, wait_for

# These need a package index and a minute of compiling. The tests' own environment stands in for the result.
INSTALLATION = ("python3 -m venv", "pip install")


def fits(shown, printed):
    """Whether the output is what the page shows. Spacing may differ, and `...` stands for any text."""
    parts = (re.escape("".join(part.split())) for part in shown.split("..."))
    return re.fullmatch(".*".join(parts), "".join(printed.split())) is not None


class Reader:
    def __init__(self, page, shell, folder, replacements):
        self.page, self._shell, self._folder = page, shell, folder
        self._replacements, self._numbers = replacements, itertools.count()
        blocks = "".join(re.findall(r"```console\n(.*?)```", page, re.DOTALL))
        self.remaining = [each.split("\n", 1) for each in re.split(r"(?m)^\$ ", blocks)[1:]]

    def local(self, text):
        """The page's text, with this test's addresses in place of the page's."""
        return replace_all(text, self._replacements)

    def skip(self, *beginnings):
        for beginning in beginnings:
            assert self.remaining.pop(0)[0].startswith(beginning)

    def run_through(self, beginning, *, status=0, repeat=False, instead=None):
        """Runs the commands up to the next that begins so, and returns what that one printed.

        That one must exit with `status`. With `repeat`, it is repeated until it prints what the page shows.
        `instead` is a function that stands in for the shell, and returns a status and an output.
        """
        while not self.remaining[0][0].startswith(beginning):
            self._run(*self.remaining.pop(0))
        return self._run(*self.remaining.pop(0), status, 60 if repeat else 0, instead)

    def _run(self, command, shown, status=0, seconds=0, instead=None):
        deadline = time.monotonic() + seconds
        while True:
            exited, printed = instead(command) if instead else self._type(self.local(command))
            if exited == status and fits(self.local(shown), printed):
                return printed
            assert time.monotonic() < deadline, f"`{command}` exited with {exited}, and printed:\n{printed}"
            time.sleep(0.3)

    def _type(self, command):
        number = next(self._numbers)
        output, status = self._folder / f"{number}.output", self._folder / f"{number}.status"
        self._shell.stdin.write(f"{{ {command}\n}} >{output} 2>&1 </dev/null; echo $? >{status}\n")
        self._shell.stdin.flush()
        return int(wait_for(lambda: status.exists() and status.read_text(), command)), output.read_text()


@contextlib.contextmanager
def following(name, folder, replacements, environment):
    """The shell starts in the repository's root, with an empty home folder."""
    page = (REPOSITORY / "docs/tutorials" / name).read_text()
    assert all(old in page for old in replacements)  # Otherwise a command would reach the page's address.
    (folder / "home").mkdir()
    environment = os.environ | environment | {"HOME": str(folder / "home")}
    environment["PATH"] = f"{Path(TRAINTAIL).parent}:{environment['PATH']}"
    options = {"cwd": REPOSITORY, "env": environment, "text": True, "start_new_session": True}
    with subprocess.Popen(["bash"], stdin=subprocess.PIPE, **options) as shell:
        try:
            reader = Reader(page, shell, folder, replacements)
            yield reader
            assert reader.remaining == []
        finally:
            os.killpg(shell.pid, signal.SIGKILL)
