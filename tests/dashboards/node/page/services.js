// The services that Grafana's application gives its libraries when it starts.
import * as data from "@grafana/data";
import { PrometheusDatasource } from "@grafana/prometheus";
import * as runtime from "@grafana/runtime";
import { sceneGraph } from "@grafana/scenes";
import { catchError, defer, map, of } from "rxjs";
import { answer } from "./backend.js";

export const shown = { scene: undefined };
const settings = {
  id: 1,
  uid: "prometheus-1",
  name: "Prometheus",
  type: "prometheus",
  access: "proxy",
  isDefault: true,
  jsonData: {},
  meta: { id: "prometheus", metrics: true, annotations: true },
};

function replace(text, scoped, format) {
  return text
    ? sceneGraph.interpolate(scoped?.__sceneObject?.value.valueOf() ?? shown.scene, text, scoped, format)
    : "";
}

function getInstanceSettings(reference, scoped) {
  const name = replace(typeof reference === "string" ? reference : reference?.uid, scoped, (v) => [v].flat()[0]);
  return ["", "default", settings.uid, settings.name].includes(name) ? settings : undefined;
}

// These three stand in for @grafana/plugin-compat.
export const getDataSourceInstanceList = async ({ pluginId }) => (pluginId === settings.type ? [settings] : []);
export const getDefaultDataSourceInstanceListItem = async ([first]) => first;
export async function getDataSourceInstance(reference, scoped) {
  if (!getInstanceSettings(reference, scoped)) throw new Error(`Datasource ${reference.uid} was not found`);
  return prometheus;
}

function runRequest(source, request, query = (request) => source.query(request)) {
  const common = { request, timeRange: request.range, series: [], annotations: [] };
  return defer(() => query({ ...request, targets: request.targets.filter((target) => !target.hide) })).pipe(
    map(({ data: series, error, errors }) => ({ ...common, series, error, errors, state: error ? "Error" : "Done" })),
    catchError((error) => of({ ...common, error: runtime.toDataQueryError(error), state: "Error" })),
  );
}

runtime.setAppEvents(new data.EventBusSrv());
runtime.setEchoSrv({ addEvent() {}, addBackend() {}, flush() {} });
runtime.setBackendSrv({ fetch: (request) => defer(() => answer(request)) });
runtime.setDataSourceSrv({ get: getDataSourceInstance, getInstanceSettings, getList: () => [settings] });
runtime.setTemplateSrv({ replace, getVariables: () => [], containsTemplate: (text) => /\$/.test(text ?? "") });
runtime.setRunRequest(runRequest);
const prometheus = new PrometheusDatasource(settings);

const transformers = new Map(Object.values(data.standardTransformers).map((t) => [t.id, t]));
data.standardTransformersRegistry.setInit(() =>
  [...transformers.values()].map((t) => ({ id: t.id, name: t.name, transformation: async () => t })),
);

const option = (id, process, more) => ({ id, path: id, name: id, process, shouldApply: () => true, ...more });
const numeric = { shouldApply: (field) => field.type === "number" };
const steps = [
  { value: -Infinity, color: "green" },
  { value: 80, color: "red" },
];
data.standardFieldConfigEditorRegistry.setInit(() => [
  option("unit", data.stringOverrideProcessor),
  ...["min", "max", "decimals"].map((id) => option(id, data.numberOverrideProcessor, numeric)),
  option("fieldMinMax", data.booleanOverrideProcessor, numeric),
  option("displayName", data.displayNameOverrideProcessor, { settings: { expandTemplateVars: true } }),
  option("color", data.identityOverrideProcessor),
  option("noValue", data.stringOverrideProcessor),
  option("links", data.dataLinksOverrideProcessor),
  option("mappings", data.valueMappingsOverrideProcessor, { defaultValue: [] }),
  option("thresholds", data.thresholdsOverrideProcessor, { defaultValue: { mode: "absolute", steps } }),
  option("filterable", data.booleanOverrideProcessor),
]);
