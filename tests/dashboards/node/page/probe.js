// What drawing.py asks the page.
import { sceneGraph, VizPanel } from "@grafana/scenes";
import { unseenErrors } from "./backend.js";
import { shown } from "./services.js";

let crash;
let requests = 0;
let changes = 0;

const plainFetch = window.fetch;
window.fetch = async (...request) => {
  requests++;
  try {
    const reply = await plainFetch(...request);
    await reply.clone().arrayBuffer();
    return reply;
  } finally {
    requests--;
    changes++;
  }
};
new MutationObserver(() => changes++).observe(document, { subtree: true, childList: true, characterData: true });

const element = (panel) => document.querySelector(`[data-viz-panel-key="${panel.state.key}"]`);
const variables = () => shown.scene.state.$variables.state.variables;
const layers = () => shown.scene.state.$data.state.layers.filter((layer) => layer.state.isEnabled);
const unfinished = (source) => !["Done", "Error"].includes(source.state.data?.state);
const message = (error) => error?.message ?? error;

function openPanels() {
  const open = (object) => object instanceof VizPanel && !object.parent.parent.state.isCollapsed;
  return sceneGraph.findAllObjects(shown.scene, open);
}

function awaited() {
  if (!shown.scene?.isActive) return ["the dashboard"];
  const drawing = (panel) => !element(panel) || !panel.getPlugin() || unfinished(panel.state.$data);
  return [
    ...(requests ? [`${requests} requests`] : []),
    ...variables()
      .filter((variable) => variable.state.loading)
      .map((variable) => `$${variable.state.name}`),
    ...layers()
      .filter(unfinished)
      .map((layer) => layer.state.name),
    ...openPanels()
      .filter(drawing)
      .map((panel) => panel.state.title || panel.state.key),
  ];
}

// One step of the work hands over to the next through a timer or a frame, so several must pass unchanged.
async function drawn(seconds) {
  const deadline = performance.now() + 1000 * seconds;
  for (let quiet = 0; quiet < 5;) {
    const before = changes;
    await new Promise((resume) => requestAnimationFrame(() => setTimeout(resume)));
    if (crash) throw crash;
    if (performance.now() > deadline)
      throw new Error(`gave up waiting for ${awaited().join(", ") || "the page to rest"}`);
    quiet = changes === before && !awaited().length ? quiet + 1 : 0;
  }
  return [
    ...variables()
      .filter(({ state }) => state.error)
      .map(({ state }) => `$${state.name}: ${message(state.error)}`),
    ...unseenErrors.splice(0),
  ];
}

function byTitle() {
  const found = {};
  for (const panel of openPanels()) {
    const title = panel.interpolate(panel.state.title, undefined, "text");
    found[title && !found[title] ? title : `${title} #${panel.getLegacyPanelId()}`.trim()] = panel;
  }
  return found;
}

function describe(panel) {
  const frame = element(panel);
  const { x, y, width, height } = frame.getBoundingClientRect();
  const { data } = panel.state.$data.state;
  const crashed = frame.querySelector('[data-testid="data-testid Alert error"]')?.parentElement.textContent;
  return {
    text: frame.querySelector('[data-testid="data-testid panel content"]').innerText.trim(),
    error: crashed ?? message(data.errors?.[0] ?? data.error) ?? null,
    box: { x: x + scrollX, y: y + scrollY, width, height },
  };
}

function rows(title) {
  const panel = byTitle()[title];
  if (panel?.state.pluginId !== "table") throw new Error(`no table is called ${title}`);
  const all = (within, role) => [...within.querySelectorAll(`[role=${role}]`)];
  const names = new Map(all(element(panel), "columnheader").map((head) => [head.ariaColIndex, head.textContent]));
  return [...element(panel).querySelectorAll(".rdg-row:not(.rdg-summary-row)")].map((row) =>
    Object.fromEntries(all(row, "gridcell").map((cell) => [names.get(cell.ariaColIndex), cell.innerText.trim()])),
  );
}

window.probe = {
  drawn,
  rows,
  panels: () => Object.fromEntries(Object.entries(byTitle()).map(([title, panel]) => [title, describe(panel)])),
  crash: (error) => void (crash = error),
};
