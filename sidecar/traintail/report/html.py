"""This module renders `scan --format html`, which is one file that loads nothing and runs no script."""

import base64
import hashlib
from collections.abc import Sequence

from traintail.report.explanation import explanation_lines
from traintail.report.templating import make_environment, style_sheet
from traintail.store.queries import Json


def render_report(jobs: list[Json], unread: Sequence[str] = ()) -> str:
    """Render the report for jobs as `explained_jobs` returns them. `unread` names what they lack."""
    style = style_sheet()
    page = (
        make_environment()
        .get_template("report.html")
        .render(
            jobs=jobs,
            unread=unread,
            incidents=[incident for job in jobs for incident in job["incidents"]],
            style=style,
            style_hash=base64.b64encode(hashlib.sha256(style.encode()).digest()).decode(),
            explanation_lines=explanation_lines,
            url=None,
            now=None,
        )
    )
    # ASCII comes through any terminal, mailer and locale unharmed.
    return page.encode("ascii", "xmlcharrefreplace").decode()
