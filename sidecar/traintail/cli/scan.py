"""`traintail scan` reads finished logs and reports why each job failed."""

import json
import logging
import shutil
import sys
from typing import Annotated, Literal

from pydantic import Field

from traintail.cli.options import SAVED_PATHS, RuleOptions
from traintail.config import POSITIONAL
from traintail.report.terminal import progress_bar, wants_colour
from traintail.scanning.diagnosis import Diagnosis, diagnose_logs
from traintail.sources.finished import find_finished_logs
from traintail.sources.options import SourceOptions

logger = logging.getLogger(__name__)


class Options(SourceOptions, RuleOptions):
    """Explains finished logs. Exits with 0 if no job failed, 1 if one did, and 2 if one was not read."""

    paths: Annotated[list[str], POSITIONAL] = Field(title="PATH", description=SAVED_PATHS)
    format: Literal["text", "json", "html"] = Field("text", description="How to write the report.")
    exit_code: int | None = Field(
        None,
        ge=0,
        le=255,
        title="N",
        description="The exit status of the command that wrote the logs, as in $?.",
    )
    explain: bool = Field(
        False, description="Also show the candidates, the strategy and the reason of each verdict."
    )


def main(options: Options) -> int:
    logs, classifier = find_finished_logs(options.paths, options), options.classifier()
    with progress_bar(sum(log.size for log in logs)) as advance:
        diagnosis = diagnose_logs(
            logs,
            classifier,
            exit_code=options.exit_code,
            explain=options.explain,
            on_progress=advance,
            may_fork=True,
        )
    encoding = sys.stdout.encoding if options.format == "text" else "utf-8"
    if report := _render(diagnosis, options.format):
        sys.stdout.buffer.write(report.encode(encoding, "replace") + b"\n")
        sys.stdout.flush()
    for unread in diagnosis.unread:
        logger.error(unread)
    return 2 if diagnosis.unread else int(any(job["incidents"] for job in diagnosis.jobs))


def _render(diagnosis: Diagnosis, form: str) -> str:
    if form == "json":
        return json.dumps(diagnosis.as_json(), indent=2 if sys.stdout.isatty() else None)
    if form == "html":
        from traintail.report.html import render_report

        return render_report(diagnosis.jobs, list(map(str, diagnosis.unread)))

    from traintail.report.text import TextReport

    width = min(shutil.get_terminal_size((110, 24)).columns, 140)
    return TextReport(colour=wants_colour(sys.stdout), width=width).render(diagnosis.jobs)
