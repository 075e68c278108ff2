"""This module is `traintail.scan`, which does for a program or a notebook what the `scan` command does."""

import html
import os
from collections.abc import Sequence
from dataclasses import dataclass

import msgspec

from traintail.classify.loading import load_classifier
from traintail.report.text import TextReport
from traintail.scanning.diagnosis import Diagnosis, diagnose_logs
from traintail.scanning.results import Incident, Job
from traintail.scanning.unread import Unread, UnreadTextError
from traintail.sources.finished import find_finished_logs
from traintail.sources.options import SourceOptions
from traintail.store.queries import Json

Path = str | os.PathLike[str]


@dataclass(frozen=True, repr=False)
class Report:
    """A report holds the jobs that were found. It shows itself as the text that the command prints."""

    jobs: list[Job]
    unread: list[Unread]

    @property
    def incidents(self) -> list[Incident]:
        return [incident for job in self.jobs for incident in job.incidents]

    def as_json(self) -> Json:
        """Return what `traintail scan --format json` prints, as dictionaries and lists."""
        return Diagnosis(msgspec.to_builtins(self.jobs), self.unread).as_json()

    def __repr__(self) -> str:
        text = TextReport(colour=False, width=100).render(self.as_json()["jobs"])
        return "\n\n".join(filter(None, [text, *map(str, self.unread)]))

    def _repr_html_(self) -> str:
        # A notebook would take the text between two dollar signs for a formula, but not in a `pre`.
        return f'<pre style="white-space: pre-wrap">{html.escape(repr(self))}</pre>'


class IncompleteScanError(UnreadTextError):
    """Some text could not be read. `report` holds what the rest showed."""

    def __init__(self, report: Report) -> None:
        super().__init__(report.unread)
        self.report = report


def scan(
    *paths: Path, rules: Sequence[Path] = (), job: str | None = None, exit_code: int | None = None
) -> Report:
    """Explain finished logs. The paths and the options mean what they do for `traintail scan`.

    This raises IncompleteScanError if some text cannot be read, and `traintail.errors.UserError` if a path
    is missing or a rule is wrong.
    """
    if not (paths and all(isinstance(path, str | os.PathLike) for path in paths)):
        raise TypeError("scan() takes one or more paths, each as an argument of its own: scan(*paths)")
    if not isinstance(exit_code, int | None):
        raise TypeError("exit_code should be an int")
    logs = find_finished_logs([os.fspath(path) for path in paths], SourceOptions(job=job))
    files = [rules] if isinstance(rules, str | os.PathLike) else rules
    diagnosis = diagnose_logs(logs, load_classifier([os.fspath(file) for file in files]), exit_code=exit_code)
    report = Report(msgspec.convert(diagnosis.jobs, list[Job]), diagnosis.unread)
    if report.unread:
        raise IncompleteScanError(report)
    return report
