"""This module builds tables, which join queries on their labels into named, ordered and linked columns."""

from dataclasses import dataclass, field, replace

from grafanalib.core import Panel, Table

from traintail.grafana.dashboards.panels import common
from traintail.grafana.dashboards.queries import described_incidents
from traintail.grafana.dashboards.style import (
    AUDIENCES,
    STATES,
    VERDICTS,
    Json,
    Words,
    cell,
    dashboard_link,
    mappings,
    page_link,
    steps,
)

NO_ROWS = "None, as far as the data goes. See the bar at the top."
_MOST_ROWS = 200


@dataclass(frozen=True)
class Column:
    """A column shows a label or the values of a query. A column of width 0 is there only for links."""

    name: str
    label: str | None = None
    query: str | None = None
    width: int | None = None
    unit: str | None = None
    decimals: int | None = None
    words: Words = field(default_factory=dict)
    links: list[Json] = field(default_factory=list)
    wraps: bool = False
    empty: str = "\N{EN DASH}"

    def override(self) -> Json:
        properties: Json = {
            "custom.width": self.width or None,
            "unit": self.unit,
            "decimals": self.decimals,
            "links": self.links or None,
            "mappings": mappings(self.words) or None,
            "noValue": self.empty,
        }
        if any(colour for _, colour in self.words.values()):
            properties["custom.cellOptions"] = {"type": "color-text"}
        # Grafana 12.2 renamed these two settings, so both names are given.
        if self.wraps:
            properties |= {"custom.wrapText": True, "custom.cellOptions": {"type": "auto", "wrapText": True}}
        if self.width == 0:
            properties |= {"custom.hideFrom.viz": True, "custom.hidden": True}
        return {
            "matcher": {"id": "byName", "options": self.name},
            "properties": [{"id": key, "value": x} for key, x in properties.items() if x is not None],
        }


_THIS_JOB = f"var-namespace={cell('Namespace')}&var-job={cell('Job')}"
NAMESPACE = Column("Namespace", "training_namespace", width=105)
JOB = Column("Job", "training_job", width=230, links=[dashboard_link("Job dashboard", "job", _THIS_JOB)])
JOB_PAGE = page_link("Job on traintail's page", f"/jobs?namespace={cell('Namespace')}&name={cell('Job')}")
OWNER = Column("Owner", "owner", width=125, empty="Unknown")
NODE = Column(
    "Node",
    "training_node",
    width=110,
    links=[dashboard_link("Node dashboard", "nodes", f"var-node={cell('Node')}")],
)
CLASS_ID = Column("Class", "class", width=0)
TROUBLE = Column("State", "trouble", width=95, words=STATES, links=[JOB_PAGE])
WHO_ACTS = Column("Who acts", "audience", width=145, words=AUDIENCES)
SEVERITY = Column("Severity", "severity", width=90)
RETRY = Column("Retry?", "retry", width=165, words=VERDICTS)


def class_title(name: str, width: int | None = None) -> Column:
    return Column(
        name,
        "title",
        width=width,
        wraps=bool(width),
        links=[page_link("Examples and advice", f"/classes/{cell('Class')}")],
    )


def ago(name: str, seconds: str) -> Column:
    return Column(name, query=f"1000 * {seconds}", width=140, unit="dateTimeFromNow")


def number(name: str, query: str, unit: str = "locale", decimals: int | None = None) -> Column:
    return Column(name, query=query, width=max(90, 9 * len(name) + 20), unit=unit, decimals=decimals)


def labels_of(columns: list[Column]) -> str:
    return ", ".join(column.label for column in columns if column.label)


def dated(name: str, seconds: str, shown: list[Column]) -> list[Column]:
    """Return a column for a query whose values are times, and then the columns that show its labels."""
    return [ago(name, f"max by ({labels_of(shown)}) ({seconds})"), *shown]


def table(
    title: str,
    description: str,
    columns: list[Column],
    *,
    sort_by: str,
    then_by: str | None = None,
    width: int = 24,
    height: int = 9,
    empty: str = NO_ROWS,
) -> Panel:
    queries = {column.name: column.query for column in columns if column.query}
    # Grafana numbers the value columns only if several queries gave rows.
    fields = {"Value": next(iter(queries))}
    fields |= {f"Value #{chr(ord('A') + index)}": name for index, name in enumerate(queries)}
    fields |= {column.label: column.name for column in columns if column.label}
    names = [column.name for column in columns]
    order = [name for name in (then_by, sort_by) if name]
    layout = {
        "excludeByName": {"Time": True},
        "renameByName": fields,
        "indexByName": {source: names.index(name) for source, name in fields.items()},
    }
    numbers = [{"targetField": name, "destinationType": "number"} for name in order]
    return Table(
        **common(title, description, queries, width, height, instant=True, format="table"),
        unit="none",
        thresholds=steps(),
        overrides=[column.override() for column in columns],
        transformations=[
            {"id": "merge", "options": {}},
            {"id": "organize", "options": layout},
            # A cell that its query left out would upset the sort, unless this makes it a null first.
            {"id": "convertFieldType", "options": {"conversions": numbers}},
            *({"id": "sortBy", "options": {"sort": [{"field": x, "desc": True}]}} for x in order),
            {"id": "limit", "options": {"limitField": _MOST_ROWS}},
        ],
        extraJson={"fieldConfig": {"defaults": {"noValue": empty, "custom": {"minWidth": 100}}}},
    )


def incident_table(title: str, *matchers: str, height: int = 9) -> Panel:
    evidence = page_link("Traceback, ranks and advice", f"/incidents/{cell('Incident')}")
    shown = [NAMESPACE, JOB, OWNER, replace(class_title("Cause"), links=[evidence]), NODE, WHO_ACTS, RETRY]
    shown.append(Column("Incident", "incident", width=0))
    return table(
        title,
        f"The latest {_MOST_ROWS} failures in the time range. Each cause opens its traceback.",
        dated("When", described_incidents(*matchers), shown),
        sort_by="When",
        width=24,
        height=height,
    )
