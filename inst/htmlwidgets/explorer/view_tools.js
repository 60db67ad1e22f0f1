// What stands around the picture: the search, the buttons and the key.

import { button, html, refill } from "./dom.js";

/**
 * @import { State } from "./state.js"
 * @import { Page } from "./types.js"
 * @import { TreeView } from "./view_tree.js"
 */

/**
 * @param {State} state
 * @param {TreeView} tree
 */
export function toolbar(state, tree) {
  /** @type {number[]} */
  let matches = [];
  const step = () => {
    if (state.tab === "case") state.tab = "node";
    const later = matches.find((node) => node > state.selected);
    state.select(later ?? matches[0] ?? state.selected);
  };
  const search = html("input", {
    id: "search",
    type: "search",
    placeholder: "Find a predictor or level",
    "aria-label": "Find a predictor or level",
    input() {
      state.query = search.value;
      state.changed();
    },
  });
  search.addEventListener("keydown", (event) => {
    if (event.key === "Enter") step();
  });
  const status = html("span", { id: "matches", role: "status" });
  const next = button("next-match", "Next", step);
  const zoom = (/** @type {number} */ factor) => () => tree.view.zoom(factor);
  const element = html(
    "div",
    { class: "tools" },
    html("div", { class: "find" }, search, status, next),
    html(
      "div",
      { class: "buttons" },
      button("open-all", "Open all", () => {
        state.open = new Set(state.parent.keys());
        state.changed();
      }),
      button("open-best", "Overview", () => {
        state.selected = 0;
        tree.openBest();
        state.changed();
      }),
      button("zoom-out", "\u2212", zoom(0.8), { "aria-label": "Zoom out" }),
      button("zoom-in", "+", zoom(1.25), { "aria-label": "Zoom in" }),
      button("fit", "Fit", () => {
        tree.fit();
        tree.draw();
      }),
    ),
  );

  /** @param {number[]} found */
  function update(found) {
    matches = found;
    const place = found.indexOf(state.selected) + 1;
    const text = place
      ? `${place} of ${found.length}`
      : `${found.length} found`;
    refill(status, state.query.trim() && text);
    next.hidden = found.length === 0;
  }
  return { element, update };
}

/** @param {Page} page */
export function colourKey({ numbers, classes, shading, response }) {
  /** @type {(kind: string, background: string) => HTMLElement} */
  const swatch = (kind, background) => {
    const element = html("span", { class: kind });
    element.style.background = background;
    return element;
  };
  const entries = (classes?.labels ?? []).map((label, k) =>
    html("span", {}, swatch("swatch", classes?.colours[k] ?? ""), label),
  );
  if (numbers) {
    const ramp = `linear-gradient(to right, ${numbers.colours.join()})`;
    const [low, high] = numbers.limits;
    entries.push(html("span", {}, low, swatch("ramp", ramp), high));
  }
  const name = html("b", {}, response);
  const note = shading && html("span", { id: "shading" }, shading);
  return html("div", { class: "key" }, name, ...entries, note);
}
