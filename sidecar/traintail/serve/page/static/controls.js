// This script handles the theme, the keyboard, row clicks, selecting, copying and pasting. The page works without it.
(() => {
  "use strict";
  const PASTE_CHARS = 4000;
  const root = document.documentElement;
  const one = (selector) => document.querySelector(selector);

  // A browser may deny storage; the theme then lasts for one page.
  function withStorage(use) {
    try {
      return use(localStorage);
    } catch {
      return null;
    }
  }

  // This runs before the first paint, so that no other theme flashes by.
  root.dataset.theme = withStorage((storage) => storage.getItem("traintail-theme")) ?? "";

  function switchTheme() {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const next = (root.dataset.theme || system) === "dark" ? "light" : "dark";
    root.dataset.theme = next === system ? "" : next;
    withStorage((storage) => storage.setItem("traintail-theme", root.dataset.theme));
  }

  function moveThroughRows(by) {
    const rows = [...document.querySelectorAll("[data-row]")];
    const at = rows.indexOf(document.activeElement.closest("[data-row]"));
    rows[Math.max(0, Math.min(rows.length - 1, at + by))]?.querySelector("a").focus();
  }

  async function copy(button) {
    const text = document.getElementById(button.dataset.copy).textContent;
    const whole = "withAddress" in button.dataset ? text + location.href : text;
    try {
      await navigator.clipboard.writeText(whole);
    } catch {
      // Plain HTTP off loopback has no clipboard API.
      const field = Object.assign(document.createElement("textarea"), { value: whole });
      button.after(field);
      field.select();
      document.execCommand("copy");
      field.remove();
      button.focus();
    }
    button.dataset.label ??= button.textContent;
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = button.dataset.label), 1500);
  }

  const boxes = () => [...document.querySelectorAll("[form=bulk]")];
  const boxInRow = () => document.activeElement.closest("[data-row]")?.querySelector("[form=bulk]");

  function countSelected() {
    const count = boxes().filter((box) => box.checked).length;
    one("[data-count]").textContent = count ? `${count} selected` : "All";
    one("[data-all]").checked = count > 0 && count === boxes().length;
    one("[data-all]").setCustomValidity("");
  }

  function objectionTo(status) {
    if (!one("[form=bulk]:checked")) return "Select one or more classes first.";
    const isRefused = one("[data-shared]:checked") && !["muted", "open"].includes(status);
    return isRefused ? "Other teams print the classes marked as shared, so you can only mute those." : "";
  }

  // With nothing selected, a key acts on the row that has the focus.
  function press(key) {
    const button = one(`[data-press="${key}"]`);
    if (button && !boxes().some((box) => box.checked)) boxInRow()?.click();
    button?.click();
  }

  const KEYS = {
    x: () => boxInRow()?.click(),
    ...Object.fromEntries([..."armo"].map((key) => [key, () => press(key)])),
    "/": () => (one(".filters input") ?? one("[role=search] input"))?.select(),
    j: () => moveThroughRows(1),
    k: () => moveThroughRows(-1),
    p: () => one("#live")?.click(),
    t: switchTheme,
  };
  for (const digit of "1234567") KEYS[digit] = () => one(`[data-key="${digit}"]`)?.click();

  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target.matches("input:not([type=checkbox]), select, textarea")) {
      if (event.key !== "Escape") return;
      event.preventDefault(); // Otherwise a search field would lose its text.
      event.target.blur();
    } else if (Object.hasOwn(KEYS, event.key)) {
      event.preventDefault();
      KEYS[event.key]();
    }
  });

  addEventListener("click", ({ target, ctrlKey, metaKey }) => {
    if (target.closest("#theme")) switchTheme();
    else if (target.closest("[data-copy]")) copy(target.closest("[data-copy]"));
    else if (target.closest("#bulk button")) one("[data-all]").setCustomValidity(objectionTo(target.value));
    else if (!target.closest("a, label, input") && getSelection().isCollapsed) {
      const link = target.closest("[data-row]")?.querySelector("a");
      link?.dispatchEvent(new MouseEvent("click", { ctrlKey, metaKey }));
    }
  });

  addEventListener("change", ({ target }) => {
    if (target.matches("[data-all]")) boxes().forEach((box) => (box.checked = target.checked));
    if (target.matches("[data-all], [form=bulk]")) countSelected();
  });

  // A proxy may refuse a long address, and a traceback's exception is at its end.
  addEventListener("paste", (event) => {
    const text = event.clipboardData.getData("text");
    if (!event.target.matches("[name=q]") || !(text.trim().includes("\n") || text.length > PASTE_CHARS)) return;
    event.preventDefault();
    event.target.blur(); // Otherwise Enter would replace this search with an empty one.
    location.href = `${one("[role=search]").action}?${new URLSearchParams({ q: text.trim().slice(-PASTE_CHARS) })}`;
  });
})();
