// Grafana publishes its visualisations, but not the panel plugins around them. These stand in for the plugins.
import * as grafana from "@grafana/data";
import * as ui from "@grafana/ui";
import { TableNG } from "@grafana/ui/unstable";
import { useLayoutEffect, useMemo, useRef } from "react";

function Nothing({ data, fieldConfig, lacks }) {
  const { colors, typography } = ui.useTheme2();
  const style = { display: "grid", placeItems: "center", height: "100%", textAlign: "center" };
  return (
    <div style={{ ...style, color: colors.text.secondary, fontSize: typography.size.lg }}>
      {data.series.some((frame) => frame.length)
        ? `Data is missing ${lacks}`
        : (fieldConfig.defaults.noValue ?? "No data")}
    </div>
  );
}

// Reduces the data to single values, and draws each with its data links.
function Values({ panel, draw, linkStyle, ...layout }) {
  const { data, options, fieldConfig, replaceVariables, timeZone, width, height, renderCounter } = panel;
  const theme = ui.useTheme2();
  const { reduceOptions, orientation, graphMode = "none", showPercentChange: percentChange } = options;
  const settings = { fieldConfig, reduceOptions, replaceVariables, theme, timeZone, percentChange };
  const linked = (one) => {
    const { hasLinks, getLinks } = one.value;
    const shared = {
      theme,
      text: options.text,
      width: one.width,
      height: one.height,
      alignmentFactors: one.alignmentFactors,
    };
    const drawn = (menu) => draw(one, { ...shared, onClick: menu.openMenu, className: menu.targetClassName });
    if (!hasLinks || !getLinks) return drawn({});
    return <ui.DataLinksContextMenu links={getLinks} style={linkStyle} children={drawn} />;
  };
  return (
    <ui.VizRepeater
      {...{ width, height, renderCounter, orientation, ...layout }}
      source={data}
      getValues={() =>
        grafana.getFieldDisplayValues({ ...settings, data: data.series, sparkline: graphMode !== "none" })
      }
      getAlignmentFactors={grafana.getDisplayValueAlignmentFactors}
      renderValue={linked}
    />
  );
}

function Stat(panel) {
  const { colorMode, graphMode, justifyMode, textMode, wideLayout } = panel.options;
  const named = textMode === "auto" && (panel.fieldConfig.defaults.displayName || !panel.title);
  const draw = ({ value, count }, shared) => (
    <ui.BigValue
      {...{ ...shared, colorMode, graphMode, justifyMode, count }}
      value={value.display}
      sparkline={value.sparkline && { ...value.sparkline, timeRange: panel.timeRange }}
      textMode={named ? "value_and_name" : textMode}
      disableWideLayout={!wideLayout}
    />
  );
  return <Values panel={panel} draw={draw} itemSpacing={3} autoGrid />;
}

const BAR_SIZES = { minVizWidth: 8, minVizHeight: 16, maxVizHeight: 300 };

function BarGauge(panel) {
  const { displayMode, showUnfilled, valueMode, namePlacement, sizing } = panel.options;
  const itemSpacing = displayMode === "lcd" ? 2 : 10;
  const sizes = Object.entries(BAR_SIZES).map(([key, size]) => [key, sizing === "manual" ? panel.options[key] : size]);
  const draw = ({ value, count, orientation }, shared) => (
    <ui.BarGauge
      {...{ ...shared, displayMode, showUnfilled, namePlacement, orientation, itemSpacing }}
      value={
        count > 1 || panel.fieldConfig.defaults.displayName ? value.display : { ...value.display, title: undefined }
      }
      field={value.field}
      display={value.view?.getFieldDisplayProcessor(value.colIndex)}
      valueDisplayMode={valueMode}
    />
  );
  return <Values {...{ panel, draw, itemSpacing, ...Object.fromEntries(sizes) }} linkStyle={{ height: "100%" }} />;
}

function Table(panel) {
  const { data, options, width, height, timeRange, transparent, fieldConfig } = panel;
  useMemo(() => grafana.cacheFieldDisplayNames(data.series), [data.series]);
  if (!data.series.some((frame) => frame.fields.length)) return <Nothing {...panel} />;
  // Frames that were not joined into one are shown one at a time, above a menu.
  const choices = data.series.map((frame, value) => ({ value, label: grafana.getFrameDisplayName(frame) }));
  const index = choices[options.frameIndex]?.value ?? 0;
  const choose = ({ value }) => panel.onOptionsChange({ frameIndex: value });
  return (
    <>
      <TableNG
        {...{ width, timeRange, transparent }}
        height={choices.length > 1 ? height - 40 : height}
        data={data.series[index]}
        structureRev={data.structureRev}
        noHeader={!options.showHeader}
        noValue={fieldConfig.defaults.noValue}
        sortBy={options.sortBy}
        cellHeight={options.cellHeight}
        maxRowHeight={options.maxRowHeight}
        enablePagination={options.enablePagination}
        frozenColumns={options.frozenColumns?.left}
      />
      {choices.length > 1 && <ui.Select options={choices} value={index} onChange={choose} />}
    </>
  );
}

// Grafana 12 renamed the settings that hide a column and wrap its text, and converts the old ones on loading.
function renameTableSettings({ fieldConfig: { defaults, overrides }, options }) {
  if (defaults.custom?.cellOptions?.wrapText) defaults.custom.wrapText = true;
  for (const { properties } of overrides) {
    for (const { id, value } of [...properties]) {
      if (id === "custom.hidden") properties.push({ id: "custom.hideFrom.viz", value });
      if (id === "custom.cellOptions" && "wrapText" in value)
        properties.push({ id: "custom.wrapText", value: value.wrapText });
    }
  }
  return options;
}

function Annotations({ config, frames = [] }) {
  const { visualization } = ui.useTheme2();
  const [events, plot] = [useRef(), useRef()];
  events.current = frames.flatMap((frame) => new grafana.DataFrameView(frame).map((event) => ({ ...event })));
  useLayoutEffect(() => {
    const layer = document.createElement("div");
    config.addHook("draw", (chart) => {
      plot.current = chart;
      const { min, max } = chart.scales.x;
      const markers = events.current
        .filter(({ time, timeEnd }) => time <= max && (timeEnd ?? time) >= min)
        .map((event) => {
          const [left, right] = [Math.max(event.time, min), Math.min(event.timeEnd ?? event.time, max)].map((t) =>
            chart.valToPos(t, "x"),
          );
          const colour = visualization.getColorByName(event.color);
          const marker = Object.assign(document.createElement("div"), {
            className: "annotation",
            title: event.title ?? "",
          });
          marker.style.cssText = `left: ${left - 1}px; width: ${right - left + 2}px; color: ${colour}`;
          return marker;
        });
      layer.replaceChildren(...markers);
      chart.over.append(layer);
    });
  }, [config]);
  useLayoutEffect(() => void plot.current?.redraw(false), [frames]);
  return null;
}

function TimeSeries(panel) {
  const { data, options, width, height, timeRange, timeZone } = panel;
  const has = (frame, type) => frame.fields.some((field) => field.type === type);
  const frames = useMemo(() => {
    const ends = { refFieldPseudoMin: timeRange.from.valueOf(), refFieldPseudoMax: timeRange.to.valueOf() };
    const finite = (field) => ({ ...field, values: field.values.map((v) => (Number.isFinite(v) ? v : null)) });
    return data.series
      .filter((frame) => has(frame, "time") && has(frame, "number"))
      .map((frame) => grafana.nullToValue(grafana.applyNullInsertThreshold({ frame, ...ends })))
      .map((frame) => ({ ...frame, fields: frame.fields.map((f) => (f.type === "number" ? finite(f) : f)) }));
  }, [data.series, timeRange]);
  if (!frames.length) {
    return <Nothing {...panel} lacks={data.series.some((f) => has(f, "number")) ? "a time field" : "a number field"} />;
  }
  return (
    <ui.TimeSeries
      {...{ frames, options, width, height, timeRange, timeZone }}
      structureRev={data.structureRev}
      legend={options.legend}
    >
      {(config) => <Annotations config={config} frames={data.annotations} />}
    </ui.TimeSeries>
  );
}

function Text({ options: { content, mode }, replaceVariables }) {
  const text = replaceVariables(content, {}, "html");
  const __html =
    mode === "html" ? grafana.textUtil.sanitizeTextPanelContent(text) : grafana.renderTextPanelMarkdown(text);
  return (
    <div className="markdown-html" style={{ height: "100%", overflow: "auto" }} dangerouslySetInnerHTML={{ __html }} />
  );
}

// As in Grafana, a custom field setting that the plugin does not name is dropped.
function plugin(component, options, { custom = {}, alsoCustom = "", standardOptions } = {}) {
  const paths = [...Object.keys(custom), ...alsoCustom.split(/\s+/).filter(Boolean)];
  const setting = (path) => ({
    id: path,
    path,
    name: path,
    defaultValue: custom[path],
    process: (v) => v,
    shouldApply: () => true,
  });
  const useCustomConfig = (builder) => paths.forEach((path) => builder.addCustomEditor(setting(path)));
  return new grafana.PanelPlugin(component).setDefaults(options).useFieldConfig({ useCustomConfig, standardOptions });
}

const REDUCED = { reduceOptions: { values: false, calcs: ["lastNotNull"], fields: "" }, orientation: "auto" };
const STAT = { colorMode: "value", graphMode: "area", justifyMode: "auto", textMode: "auto", wideLayout: true };
const BARS = { displayMode: "gradient", valueMode: "color", namePlacement: "auto", showUnfilled: true };
const LEGEND = { showLegend: true, displayMode: "list", placement: "bottom", calcs: [] };
const COLUMNS = {
  custom: { align: "auto", cellOptions: { type: "auto" }, inspect: false },
  alsoCustom:
    "width minWidth filterable wrapText wrapHeaderText hideFrom.viz footer.reducers tooltip.field tooltip.placement",
};
const LINES = {
  custom: {
    ...{ drawStyle: "line", lineInterpolation: "linear", lineWidth: 1, fillOpacity: 0, gradientMode: "none" },
    ...{ barAlignment: 0, barWidthFactor: 0.6, showPoints: "auto", pointSize: 5, axisPlacement: "auto" },
    stacking: { mode: "none", group: "A" },
  },
  alsoCustom: `spanNulls insertNulls lineStyle fillBelowTo transform hideFrom thresholdsStyle scaleDistribution axisLabel
    axisWidth axisSoftMin axisSoftMax axisGridShow axisColorMode axisBorderShow axisCenteredZero`,
  standardOptions: { color: { defaultValue: { mode: "palette-classic" } } },
};

export const PLUGINS = {
  stat: () => plugin(Stat, { ...REDUCED, ...STAT }).setNoPadding(),
  bargauge: () => plugin(BarGauge, { ...REDUCED, ...BARS, ...BAR_SIZES }),
  table: () =>
    plugin(Table, { showHeader: true, cellHeight: "sm" }, COLUMNS).setMigrationHandler(renameTableSettings, () => true),
  timeseries: () => plugin(TimeSeries, { legend: LEGEND }, LINES).setDataSupport({ annotations: true }),
  text: () => plugin(Text, { mode: "markdown", content: "" }),
};
