// Turns a dashboard's JSON into a scene. What it cannot draw is refused, so that no test passes by mistake.
import { standardTransformersRegistry } from "@grafana/data";
import { setPluginImportUtils } from "@grafana/runtime";
import * as scenes from "@grafana/scenes";
import { PLUGINS } from "./panels.jsx";

for (const [pluginId, make] of Object.entries(PLUGINS)) {
  const plugin = make();
  scenes.sceneUtils.registerRuntimePanelPlugin({ pluginId, plugin });
  plugin.meta.skipDataQuery = pluginId === "text";
}

setPluginImportUtils({ getPanelPluginFromCache: () => undefined });

function refuse(what) {
  throw new Error(`this stand-in for Grafana cannot draw ${what}`);
}

function variable(json) {
  const { type, name, label, description, hide, skipUrlSync, query, current, regex, includeAll, allValue } = json;
  const common = { name, label, description, hide, skipUrlSync };
  const chosen = { value: current?.value ?? "", text: current?.text ?? "" };
  const choice = { ...common, ...chosen, includeAll, allValue, isMulti: json.multi, defaultToAll: Boolean(includeAll) };
  switch (type) {
    case "query":
      return new scenes.QueryVariable({
        ...choice,
        query,
        regex,
        datasource: json.datasource,
        sort: json.sort,
        refresh: json.refresh,
      });
    case "datasource":
      return new scenes.DataSourceVariable({
        ...choice,
        regex,
        pluginId: query,
        defaultOptionEnabled: chosen.value === "default",
      });
    case "custom":
      return new scenes.CustomVariable({ ...choice, query });
    case "textbox":
      return new scenes.TextBoxVariable({ ...common, value: current?.value ?? query });
    case "constant":
      return new scenes.ConstantVariable({ ...common, value: query, hide: 2 });
    default:
      return refuse(`a variable of type ${type}`);
  }
}

function queries({ id, datasource, targets, maxDataPoints, interval, transformations = [] }) {
  for (const step of transformations) {
    if (!standardTransformersRegistry.getIfExists(step.id)) refuse(`the transformation ${step.id}`);
  }
  const $data = new scenes.SceneQueryRunner({
    datasource,
    queries: targets,
    maxDataPoints,
    maxDataPointsFromWidth: true,
    minInterval: interval,
    dataLayerFilter: { panelId: id },
  });
  return new scenes.SceneDataTransformer({ $data, transformations });
}

function item(panel) {
  const {
    id,
    type,
    title = "",
    description,
    options = {},
    gridPos: { x, y, w, h },
  } = panel;
  if (!PLUGINS[type]) refuse(`a panel of type ${type}`);
  const body = new scenes.VizPanel({
    ...{ key: `panel-${id}`, pluginId: type, title, description, options },
    fieldConfig: { defaults: {}, overrides: [], ...panel.fieldConfig },
    displayMode: panel.transparent ? "transparent" : "default",
    hoverHeader: !title,
    $data: type !== "text" && panel.targets?.length ? queries(panel) : new scenes.SceneDataNode(),
  });
  return new scenes.SceneGridItem({ x, y, width: w, height: h, body });
}

// A collapsed row holds its panels, while an open one is followed by them.
function grid(panels) {
  for (const panel of panels.flatMap((panel) => [panel, ...(panel.panels ?? [])])) {
    for (const key of ["repeat", "timeFrom", "timeShift"]) if (panel[key]) refuse(`a panel with ${key}`);
  }
  const children = [];
  let open;
  for (const panel of panels.toSorted((a, b) => a.gridPos.y - b.gridPos.y || a.gridPos.x - b.gridPos.x)) {
    if (panel.type === "row") {
      const inner = panel.collapsed ? panel.panels.map(item) : [];
      const row = new scenes.SceneGridRow({
        title: panel.title,
        y: panel.gridPos.y,
        isCollapsed: panel.collapsed,
        children: inner,
      });
      children.push(row);
      open = panel.collapsed ? undefined : row;
    } else if (open) open.setState({ children: [...open.state.children, item(panel)] });
    else children.push(item(panel));
  }
  return new scenes.SceneGridLayout({ children, isLazy: false, isDraggable: false, isResizable: false });
}

export function sceneOf(board) {
  const layers = (board.annotations?.list ?? [])
    .filter((query) => !query.builtIn)
    .map(
      (query) =>
        new scenes.dataLayers.AnnotationsDataLayer({
          query,
          name: query.name,
          isEnabled: Boolean(query.enable),
          isHidden: query.hide,
        }),
    );
  return new scenes.EmbeddedScene({
    $timeRange: new scenes.SceneTimeRange({ ...board.time, timeZone: board.timezone || undefined }),
    $variables: new scenes.SceneVariableSet({ variables: (board.templating?.list ?? []).map(variable) }),
    $data: new scenes.SceneDataLayerSet({ layers }),
    controls: [
      new scenes.VariableValueSelectors({}),
      new scenes.SceneTimePicker({ isOnCanvas: true }),
      new scenes.SceneRefreshPicker({
        isOnCanvas: true,
        refresh: board.refresh || "",
        intervals: board.timepicker?.refresh_intervals,
      }),
    ],
    body: grid(board.panels),
  });
}
