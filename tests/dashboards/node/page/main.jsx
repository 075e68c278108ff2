// The page around a dashboard: its title, pickers and links, and the way from one dashboard to the next.
import "./probe.js";
import { shown } from "./services.js";
import { ThemeContext, textUtil } from "@grafana/data";
import { initPluginTranslations } from "@grafana/i18n";
import { config, locationService, LocationServiceProvider } from "@grafana/runtime";
import { ControlsLabel, sceneGraph, UrlSyncContextProvider } from "@grafana/scenes";
import { Button, Dropdown, GlobalStyles, LinkButton, Menu, PortalContainer } from "@grafana/ui";
import { useEffect, useMemo, useReducer, useSyncExternalStore } from "react";
import { createRoot } from "react-dom/client";
import { Router } from "react-router-dom";
import tableStyle from "@grafana/react-data-grid/lib/styles.css";
import gridStyle from "react-grid-layout/css/styles.css";
import plotStyle from "uplot/dist/uPlot.min.css";
import { sceneOf } from "./scene.js";
import ownStyle from "./style.css";

const history = locationService.getHistory();
const Part = ({ of }) => <of.Component model={of} />;

function Links({ link, board, boards, scene }) {
  const fill = (text) => sceneGraph.interpolate(scene, text);
  const kept = [link.keepTime && "${__url_time_range}", link.includeVars && "${__all_variables}"]
    .filter(Boolean)
    .join("&");
  const address = (url) => textUtil.sanitizeUrl(fill(kept ? url + (url.includes("?") ? "&" : "?") + kept : url));
  const tagged = (other) => other !== board && (link.tags ?? []).every((tag) => other.tags?.includes(tag));
  const others = Object.entries(boards)
    .filter(([, other]) => tagged(other))
    .map(([uid, { title }]) => ({ title, url: `/d/${uid}` }));
  const places = link.type === "link" ? [link] : others.sort((a, b) => a.title.localeCompare(b.title));
  const target = link.targetBlank ? "_blank" : undefined;
  if (link.type !== "link" && link.asDropdown) {
    const items = places.map(({ title, url }) => (
      <Menu.Item key={url} label={title} url={address(url)} target={target} />
    ));
    return (
      <Dropdown overlay={<Menu>{items}</Menu>}>
        <Button variant="secondary" fill="outline" icon="bars">
          {link.title}
        </Button>
      </Dropdown>
    );
  }
  const icon = link.type === "link" ? { "external link": "external-link-alt", dashboard: "apps" }[link.icon] : "apps";
  return places.map(({ title, url }) => (
    <LinkButton key={url} variant="secondary" fill="outline" href={address(url)} {...{ icon, target }}>
      {fill(title)}
    </LinkButton>
  ));
}

function Dashboard({ board, boards, scene }) {
  const {
    controls: [variables, ...time],
    $data,
    body,
  } = scene.useState();
  // The links carry the variables, which can change without a change of the address.
  const [, redraw] = useReducer((count) => count + 1, 0);
  useEffect(() => {
    const watching = scene.state.$variables.state.variables.map((variable) => variable.subscribeToState(redraw));
    return () => watching.forEach((subscription) => subscription.unsubscribe());
  }, [scene]);
  return (
    <main>
      <h4>{board.title}</h4>
      <nav>
        <Part of={variables} />
        {$data.state.layers
          .filter((layer) => !layer.state.isHidden)
          .map((layer) => (
            <div key={layer.state.key} style={{ display: "flex" }}>
              <ControlsLabel label={layer.state.name} />
              <Part of={layer} />
            </div>
          ))}
        {board.links?.map((link, index) => (
          <Links key={index} {...{ link, board, boards, scene }} />
        ))}
        <aside>{!board.timepicker?.hidden && time.map((picker) => <Part key={picker.state.key} of={picker} />)}</aside>
      </nav>
      <Part of={body} />
    </main>
  );
}

// The scene becomes active before its parts do, and after it has read the address.
function Active(props) {
  const [active, activated] = useReducer(() => true, false);
  useEffect(() => (activated(), props.scene.activate()), [props.scene]);
  return active && <Dashboard {...props} />;
}

function App({ boards }) {
  const location = useSyncExternalStore(history.listen, () => history.location);
  const uid = location.pathname.split("/")[2];
  const board = boards[uid];
  if (!board) throw new Error(`there is no dashboard at ${location.pathname}`);
  const scene = useMemo(() => (shown.scene = sceneOf(structuredClone(board))), [board]);
  return (
    <ThemeContext.Provider value={config.theme2}>
      <GlobalStyles />
      <style>{tableStyle + gridStyle + plotStyle + ownStyle}</style>
      <LocationServiceProvider service={locationService}>
        <Router location={location} navigator={history}>
          <UrlSyncContextProvider key={uid} scene={scene} updateUrlOnInit createBrowserHistorySteps>
            <Active {...{ board, boards, scene }} />
          </UrlSyncContextProvider>
        </Router>
      </LocationServiceProvider>
      <PortalContainer />
    </ThemeContext.Provider>
  );
}

// As in Grafana, a link to a dashboard does not load the page again.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (!link || link.target || event.defaultPrevented || link.origin !== location.origin) return;
  event.preventDefault();
  locationService.push(link.pathname + link.search);
});

(async () => {
  const boards = await (await fetch("/boards.json")).json();
  await initPluginTranslations("drawing");
  // The panels measure their text once, so the font must be there first.
  for (const [weight, file] of [
    [400, "Regular"],
    [500, "Medium"],
  ]) {
    document.fonts.add(await new FontFace("Inter", `url(/public/fonts/inter/Inter-${file}.woff2)`, { weight }).load());
  }
  createRoot(document.getElementById("root"), { onUncaughtError: window.probe.crash }).render(<App boards={boards} />);
})().catch(window.probe.crash);
