// This script keeps the page current. It fetches the page's own URL again and changes only what differs.
addEventListener("DOMContentLoaded", () => {
  "use strict";
  const main = document.querySelector("main[data-live]");
  if (!main) return;
  const status = document.getElementById("live");
  const EVERY_MS = 4000;
  const CLOCK = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
  const DAY = { month: "short", day: "numeric" };
  const FORMATS = Object.fromEntries(
    Object.entries({
      clock: CLOCK,
      day: DAY,
      minute: { ...DAY, ...CLOCK },
      full: { year: "numeric", ...DAY, ...CLOCK, second: "2-digit", timeZoneName: "short" },
    }).map(([name, parts]) => [name, new Intl.DateTimeFormat(undefined, parts)]),
  );
  let timer, request, isPaused = false;

  function showLocalTimes(root) {
    for (const element of root.querySelectorAll("time, [data-time]")) {
      const { show, after, time = element.dateTime } = element.dataset;
      const text = FORMATS[show ?? "full"].format(new Date(time));
      if (show) element.textContent = text + (after ?? "");
      else element.title = text;
    }
  }

  // Update a node in place, so that typed text, open sections, focus and scrolling are kept.
  function morph(old, fresh) {
    if (old.nodeName !== fresh.nodeName) return old.replaceWith(fresh);
    if (old.nodeType !== Node.ELEMENT_NODE) {
      if (old.data !== fresh.data) old.data = fresh.data;
      return;
    }
    if (old.matches("[form=bulk]") && old.value !== fresh.value) old.checked = false;
    if (old.matches("[data-keep], [data-copy]") && fresh.matches("[data-keep], [data-copy]")) return;
    for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
      const value = fresh.getAttribute(name);
      if (name === "open" || value === old.getAttribute(name)) continue;
      if (value === null) old.removeAttribute(name);
      else old.setAttribute(name, value);
    }
    const olds = [...old.childNodes], news = [...fresh.childNodes];
    news.forEach((child, index) => (olds[index] ? morph(olds[index], child) : old.append(child)));
    olds.slice(news.length).forEach((child) => child.remove());
  }

  function show(page) {
    const fresh = page.querySelector("main[data-live]");
    // The answer may be another page: the sign-in form, or a note that a suspected incident was withdrawn.
    if (!fresh) return location.reload();
    const focused = main.contains(document.activeElement) && document.activeElement.href;
    showLocalTimes(fresh);
    morph(main, fresh);
    document.title = page.title;
    if (focused && document.activeElement.href !== focused) {
      [...main.querySelectorAll("a")].find((link) => link.href === focused)?.focus({ preventScroll: true });
    }
  }

  function setStatus(state) {
    const label = { live: "Live", paused: "Paused", lost: "Offline" }[state];
    status.dataset.state = state;
    if (status.textContent !== label) status.textContent = label;
  }

  async function update({ isAskedFor = false } = {}) {
    clearTimeout(timer);
    request?.abort();
    const mine = (request = new AbortController());
    const began = performance.now();
    // Rows must not move under checkboxes that someone has ticked.
    const isSelecting = () => !getSelection().isCollapsed || main.querySelector("[form=bulk]:checked");
    if (isAskedFor || !(isPaused || document.hidden)) {
      timer = setTimeout(() => mine.abort(), 20000);
      try {
        const response = await fetch(location.href, { headers: { Accept: "text/html" }, signal: mine.signal });
        if (response.status >= 500) throw new Error(response.statusText);
        const page = new DOMParser().parseFromString(await response.text(), "text/html");
        if (isAskedFor || !isSelecting()) show(page);
        setStatus(isPaused ? "paused" : "live");
      } catch {
        if (mine !== request) return;
        setStatus("lost");
      }
    }
    clearTimeout(timer);
    // Wait longer after a slow answer, since a busy server has logs to read.
    timer = setTimeout(update, Math.min(30000, Math.max(EVERY_MS, 30 * (performance.now() - began))));
  }

  function filter(event) {
    const form = event.target.closest(".filters");
    if (!form) return;
    if (event.type === "submit") event.preventDefault();
    const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
    history.replaceState(null, "", form.action + (query.size ? `?${query}` : ""));
    clearTimeout(timer);
    request?.abort();
    request = null;
    timer = setTimeout(update, 150, { isAskedFor: true });
  }

  status.addEventListener("click", () => {
    isPaused = !isPaused;
    setStatus(isPaused ? "paused" : "live");
    update();
  });
  document.addEventListener("visibilitychange", () => update());
  main.addEventListener("input", filter);
  main.addEventListener("submit", filter);
  showLocalTimes(main);
  setStatus("live");
  status.hidden = false;
  timer = setTimeout(update, EVERY_MS);
});
