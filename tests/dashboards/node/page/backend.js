// Does the work of Grafana's server for a Prometheus data source whose scrape interval is the default.
import { rangeUtil } from "@grafana/data";

const SCRAPE_MS = 15_000;
const MOST_POINTS = 11_000;
const UNITS = { y: 31_536e6, d: 864e5, h: 36e5, m: 6e4, s: 1e3, ms: 1 };

// The errors of queries for variables and annotations, which the libraries only log.
export const unseenErrors = [];

async function ask(route, parameters, method = "POST") {
  const form = new URLSearchParams();
  for (const [key, values] of Object.entries(parameters ?? {})) {
    for (const value of [values ?? []].flat()) form.append(key, value);
  }
  const url = `/prometheus/${route}`;
  const reply = await (method === "GET" ? fetch(`${url}?${form}`) : fetch(url, { method, body: form }));
  const answer = await reply.json();
  if (answer.status !== "success") throw new Error(`${answer.errorType}: ${answer.error}`);
  return answer;
}

function timing(query, span) {
  const given = query.interval && !query.interval.startsWith("$") && rangeUtil.intervalToMs(query.interval);
  const least = given || query.intervalMs || SCRAPE_MS;
  const even = span / (query.maxDataPoints || 1500);
  const safe = rangeUtil.roundInterval(span / MOST_POINTS);
  const step = Math.max(even < least ? least : rangeUtil.roundInterval(even), safe);
  const scrape = given || SCRAPE_MS;
  const rate = Math.max(query.intervalMs + scrape, 4 * scrape);
  return { step: query.interval?.includes("__rate_interval") ? rate : step * (query.intervalFactor || 1), rate };
}

function filled(expression, span, { step, rate }) {
  // Grafana writes the interval in its largest whole unit, so 90 seconds become 1m.
  const [unit, size] = Object.entries(UNITS).find(([, size]) => step >= size);
  const seconds = Math.round(span / 1000);
  const values = {
    interval_ms: step,
    interval: Math.floor(step / size) + unit,
    range_ms: span,
    range_s: seconds,
    range: `${seconds}s`,
    rate_interval_ms: rate,
    rate_interval: `${rate / 1000}s`,
  };
  const names = Object.keys(values).join("|");
  const pattern = new RegExp(`\\$__(${names})|\\$\\{__(${names})\\}`, "g");
  return expression.replace(pattern, (_, bare, braced) => values[bare ?? braced]);
}

function seriesName(labels, format, expression) {
  const { __name__: metric = "", ...others } = labels;
  const pairs = Object.keys(others)
    .sort()
    .map((key) => `${key}=${JSON.stringify(others[key])}`);
  if (format === "__auto") return metric || pairs.length ? "" : expression;
  if (format) return format.replace(/\{\{\s*(.+?)\s*\}\}/g, (_, key) => labels[key] ?? "");
  return pairs.length ? `${metric}{${pairs.join(", ")}}` : metric || expression;
}

async function frames(query, from, to) {
  const times = timing(query, to - from);
  const { step } = times;
  const expression = filled(query.expr, to - from, times);
  const offset = 1000 * (query.utcOffsetSec ?? 0);
  const down = (time) => (Math.floor((time + offset) / step) * step - offset) / 1000;
  const { data } = await (query.instant
    ? ask("api/v1/query", { query: expression, time: to / 1000 })
    : ask("api/v1/query_range", { query: expression, start: down(from), end: down(to), step: step / 1000 }));
  const meta = {
    type: data.resultType === "matrix" ? "timeseries-multi" : "numeric-multi",
    typeVersion: [0, 1],
    custom: { resultType: data.resultType },
    executedQueryString: `Expr: ${expression}\nStep: ${step / 1000}s`,
  };
  const series = data.resultType === "scalar" ? [{ metric: {}, value: data.result }] : data.result;
  if (!series.length) return [{ schema: { meta, fields: [] }, data: { values: [] } }];
  return series.map(({ metric: labels, value, values = [value] }) => {
    const name = seriesName(labels, query.legendFormat, expression);
    const fields = [
      { name: "Time", type: "time", config: { interval: step } },
      { name: labels.__name__ ?? "Value", type: "number", labels, config: name ? { displayNameFromDS: name } : {} },
    ];
    const numbers = values.map(([, text]) => Number(text.replace("Inf", "Infinity")));
    return { schema: { meta, fields }, data: { values: [values.map(([at]) => Math.round(at * 1000)), numbers] } };
  });
}

export async function answer({ url, method, params, data }) {
  const [, resource] = url.split("/resources/");
  if (resource) {
    const asked = ask(resource, method === "GET" ? params : data, method);
    asked.catch((error) => unseenErrors.push(`${resource}: ${error.message}`));
    return { status: 200, data: await asked };
  }
  const results = {};
  for (const query of data.queries) {
    results[query.refId] = await frames(query, Number(data.from), Number(data.to)).then(
      (frames) => ({ frames }),
      (error) => ({ error: error.message }),
    );
  }
  if (results.Anno?.error) unseenErrors.push(`annotation: ${results.Anno.error}`);
  return { status: 200, data: { results } };
}
