"""The committed JSON against Grafana's own types and lists of names."""

import copy
import json
import re

import pytest

from tests.dashboards.libraries import BOARDS, NODE_FOLDER, node, panels_of, run_script

PANELS = [panel for board in BOARDS.values() for panel in panels_of(board)]
PLUGINS = {"stat": "Stat", "table": "Table", "timeseries": "TimeSeries"}
CUSTOM = {"table": "schema.TableFieldOptions", "timeseries": "schema.GraphFieldConfig"}
# JSON spells an enum as its string, and leaves out what has a default.
LOOSE = """type Loose<T> = T extends string ? `${T}` : T extends (infer U)[] ? Loose<U>[]
  : T extends object ? {[K in keyof T]?: Loose<T[K]>} : T;"""
# Grafana's types lack these, though it stores them itself: a data source's own part of an annotation.
ANNOTATION_QUERY = ("expr", "step", "useValueForTime", "titleFormat", "textFormat", "tagKeys")
# Each version knows only one of the two names for hiding a column, and at most one for wrapping it.
RENAMED = ("custom.hidden", "custom.hideFrom.viz", "custom.wrapText")


def typed_parts(board):
    annotations = [
        {key: value for key, value in annotation.items() if key not in ANNOTATION_QUERY}
        for annotation in board["annotations"]["list"]
    ]
    yield "schema.Dashboard", board | {"panels": [], "annotations": {"list": annotations}}
    for panel in panels_of(board):
        kind, fields = panel["type"], panel["fieldConfig"]
        yield "schema.Panel", panel
        yield f"{kind}.Options", panel["options"]
        yield "prometheus.PrometheusDataQuery[]", panel["targets"]
        custom = CUSTOM.get(kind, "Record<string, never>")
        yield custom, fields["defaults"].get("custom", {})
        for setting in (setting for override in fields["overrides"] for setting in override["properties"]):
            if setting["id"] in RENAMED or "wrapText" in str(setting["value"]):
                continue
            holder, _, key = setting["id"].rpartition(".")
            yield custom if holder == "custom" else "schema.FieldConfig", {key: setting["value"]}


def typescript(package, boards):
    composable = "dist/esm/raw/composable"
    lines = [
        f'import * as schema from "{package}";',
        # Later versions no longer ship this one.
        f'import * as prometheus from "grafana-schema-10/{composable}/prometheus/dataquery/x/'
        'PrometheusDataQuery_types.gen";',
        *(
            f'import * as {kind} from "{package}/{composable}/{kind}/panelcfg/x/{name}PanelCfg_types.gen";'
            for kind, name in PLUGINS.items()
        ),
        LOOSE,
    ]
    parts = (part for board in boards for part in typed_parts(board))
    return "\n".join([*lines, *(f"({json.dumps(value)}) satisfies Loose<{name}>;" for name, value in parts)])


def with_mistakes():
    board = copy.deepcopy(BOARDS["cluster"])
    first = {panel["type"]: panel for panel in reversed(board["panels"])}
    board["wrongBoardKey"] = 1
    first["stat"]["options"]["textMode"] = "wrongMode"
    first["table"]["fieldConfig"]["defaults"]["custom"]["wrongTableKey"] = 1
    first["timeseries"]["fieldConfig"]["defaults"]["custom"]["drawStyle"] = "wrongStyle"
    first["table"]["targets"][0]["wrongTargetKey"] = 1
    return board


@pytest.mark.parametrize("version", ["10", "current"])
def test_the_json_has_grafanas_types_and_planted_mistakes_do_not(version, tmp_path):
    package, modules = f"grafana-schema-{version}", NODE_FOLDER / "node_modules"
    (tmp_path / "node_modules").symlink_to(modules)
    (tmp_path / "ours.ts").write_text(typescript(package, BOARDS.values()))
    (tmp_path / "planted.ts").write_text(typescript(package, [with_mistakes()]))
    options = {"strict": True, "skipLibCheck": True, "noEmit": True, "types": [], "lib": ["es2022"]}
    options |= {"module": "esnext", "moduleResolution": "bundler"}
    # Each version's panel options must meet its own common types, not the hoisted package's.
    options["paths"] = {"@grafana/schema": [str(modules / package)]}
    (tmp_path / "tsconfig.json").write_text(json.dumps({"compilerOptions": options}))
    done = node(modules / "typescript/bin/tsc", "--project", tmp_path)
    errors = [line for line in done.stdout.splitlines() if not line.startswith(" ")]
    assert [error for error in errors if "planted.ts" not in error] == []
    assert len(set(re.findall(r"wrong[A-Z]\w+", done.stdout))) == 5, done.stdout + done.stderr


def values_of(key, holder):
    """At any depth, be it a key or an override's setting."""
    if isinstance(holder, dict):
        if key in holder:
            yield holder[key]
        elif holder.get("id") == key:
            yield holder["value"]
        holder = list(holder.values())
    for inner in holder if isinstance(holder, list) else ():
        yield from values_of(key, inner)


def test_units_reducers_matchers_and_colours_are_names_that_grafana_knows():
    colours = [*values_of("color", PANELS), *values_of("fixedColor", PANELS)]
    used = {
        "unit": set(values_of("unit", PANELS)),
        "reducer": {name for names in values_of("calcs", PANELS) for name in names},
        "matcher": {matcher["id"] for matcher in values_of("matcher", PANELS)},
        "colour": {colour for colour in colours if isinstance(colour, str) and colour[0] != "#"},
    }
    for kind, known in run_script("vocabulary.cjs").items():
        assert used[kind]
        assert used[kind] - set(known) == set()


def test_every_panel_has_a_description_a_unit_and_the_chosen_data_source():
    for panel in PANELS:
        assert panel["description"] or not panel["title"], panel["title"]
        assert panel["fieldConfig"]["defaults"]["unit"], panel["title"]
        assert panel["datasource"] == {"type": "prometheus", "uid": "${ds}"}, panel["title"]


@pytest.mark.parametrize("name", BOARDS)
def test_panels_fill_the_grid_without_gap_or_overlap(name):
    places = [panel["gridPos"] for panel in BOARDS[name]["panels"]]
    cells = [(p["y"] + y, p["x"] + x) for p in places for y in range(p["h"]) for x in range(p["w"])]
    assert sorted(cells) == [(y, x) for y in range(max(cells)[0] + 1) for x in range(24)]


def test_uids_are_stable_and_links_lead_to_dashboards_and_variables_that_exist():
    variables = {b["uid"]: {v["name"] for v in b["templating"]["list"]} for b in BOARDS.values()}
    assert set(variables) == {f"traintail-{n}" for n in ("cluster", "job", "classes", "nodes", "health")}
    links = [url for url in values_of("url", PANELS) if url.startswith("/d/")]
    assert links
    for url in links:
        assert set(re.findall(r"var-(\w+)=", url)) <= variables[re.match(r"/d/([\w-]+)", url)[1]], url
