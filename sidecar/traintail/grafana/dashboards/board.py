"""This module gives every dashboard the same variables, links and layout."""

from collections.abc import Sequence

from grafanalib.core import Annotations, Dashboard, DashboardLink, Panel, RowPanel, Template, Templating, Time

from traintail.grafana.dashboards.modern import SCHEMA_VERSION
from traintail.grafana.dashboards.panels import DATASOURCE
from traintail.grafana.dashboards.status_bar import status_bar
from traintail.grafana.dashboards.style import Json

_ON_TIME_RANGE_CHANGE = 2
_TITLES = {
    "cluster": "Cluster",
    "job": "Job",
    "classes": "Error classes",
    "nodes": "Nodes",
    "health": "Health",
}


def variable(name: str, series: str, label: str, *, offer_all: bool = True) -> Template:
    # Grafana escapes the value for a regular expression only if the variable is `multi`.
    return Template(
        name=name,
        label=name.capitalize(),
        query=f"label_values({series}, {label})",
        dataSource=DATASOURCE,
        refresh=_ON_TIME_RANGE_CHANGE,
        multi=True,
        includeAll=offer_all,
        allValue=".*" if offer_all else None,
    )


def board(
    name: str,
    description: str,
    page_url: str,
    rows: list[list[Panel]],
    *,
    all_jobs: bool = True,
    variables: Sequence[Template] = (),
    annotations: Sequence[Json] = (),
) -> Dashboard:
    jobs = 'traintail_lines_total{training_namespace=~"$namespace"}'
    owners = '{__name__=~"traintail_(job_owner|recent_incident)_info", training_namespace=~"$namespace"}'
    templates = [
        Template(name="ds", label="Prometheus", type="datasource", query="prometheus", default="default"),
        variable("namespace", "traintail_lines_total", "training_namespace"),
        variable("owner", owners, "owner"),
        variable("job", jobs, "training_job", offer_all=all_jobs),
        *variables,
        Template(name="page", label="traintail's page", type="textbox", query=page_url, default=page_url),
    ]
    return Dashboard(
        uid=f"traintail-{name}",
        title=f"traintail / {_TITLES[name]}",
        description=description,
        tags=["traintail"],
        schemaVersion=SCHEMA_VERSION,
        graphTooltip=1,
        timezone="browser",
        time=Time("now-6h", "now"),
        refresh="1m",
        templating=Templating(templates),
        annotations=Annotations(list(annotations)),
        links=[
            # The Job dashboard needs one job, so only a job's row leads there.
            *(
                DashboardLink(type="link", title=title, uri=f"/d/traintail-{other}", includeVars=True)
                for other, title in _TITLES.items()
                if other not in (name, "job")
            ),
            DashboardLink(
                type="link", title="Evidence", uri="${page:raw}/", keepTime=False, targetBlank=True
            ),
        ],
        panels=_placed([[status_bar()], *rows]),
    ).auto_panel_ids()


def _placed(rows: list[list[Panel]], top: int = 0) -> list[Panel]:
    for row in rows:
        left = 0
        for panel in row:
            panel.gridPos.x, panel.gridPos.y = left, top
            left += panel.gridPos.w
            if isinstance(panel, RowPanel):
                _placed([panel.panels], top + 1)
        top += max(panel.gridPos.h for panel in row)
    return [panel for row in rows for panel in row]
