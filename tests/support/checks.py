"""This runs `traintail check` in the test's own process, and sorts what it prints."""

from tests.support.processes import free_port
from traintail.cli.main import main


class Checked(dict):
    """A key is a status and a subject, such as "FAILED hub", and its value is all that was said of that."""

    status: int


def check(capfd, *arguments):
    capfd.readouterr()
    found = Checked()
    found.status = main(["check", "--listen", f"127.0.0.1:{free_port()}", *map(str, arguments)])
    key = ""
    for line in capfd.readouterr().out.partition("\n\n")[0].splitlines():
        key = " ".join(line[:21].split()) or key
        found[key] = f"{found.get(key, '')} {line[21:]}"
    return found
