// The picture of the tree: which nodes are drawn, and how it answers clicks
// and keys. Only what is in view is drawn, so a large tree is as quick as any.

import { html, refill, svg } from "./dom.js";
import { Painter } from "./draw.js";
import { clamp } from "./format.js";
import { placeNodes } from "./layout.js";
import { casePath } from "./predict.js";
import { Viewport } from "./viewport.js";

/** @import { State } from "./state.js" */

const MARGIN = 16;
/** The least scale at which the words are easy to read. */
const LEGIBLE = 0.85;

export class TreeView {
  /** @param {State} state */
  constructor(state) {
    this.state = state;
    this.painter = new Painter(state);
    this.picture = svg("svg", { role: "none" });
    this.element = html(
      "div",
      {
        id: "picture",
        role: "tree",
        tabindex: 0,
        "aria-label":
          "Tree. Arrow keys move, Enter opens or closes, Delete snips.",
      },
      this.picture,
    );
    this.view = new Viewport(
      this.element,
      () => this.draw(),
      (target) => this.click(target),
    );
    this.element.addEventListener("keydown", (event) => this.press(event));
    /** @type {number[]} */
    this.drawn = [];
    /** @type {Set<number>} */
    this.lit = new Set();
    /** @type {Set<number>} */
    this.found = new Set();

    this.layout = { x: new Map([[0, 0]]), left: 0, right: 0 };
    this.bottom = 0;
    this.focus = 0;
  }

  /** @param {number} node */
  isOpen(node) {
    const { state } = this;
    const traced = state.tab === "case" && this.lit.has(node);
    return state.splits(node) && (traced || state.open.has(node));
  }

  place() {
    const { state, painter } = this;
    this.drawn = state.branch(0, (node) => this.isOpen(node));
    const { right } = state.page.nodes;
    this.layout = placeNodes(
      this.drawn,
      right,
      (at) => painter.describe(at).width,
    );
    const depth = Math.max(...new Set(this.drawn.map((at) => state.depth[at])));
    this.bottom = depth * painter.levelHeight + painter.boxHeight + 26;
  }

  /** The scale at which all that is open fits in the frame. */
  fittingScale() {
    const { view, layout } = this;
    const across = (view.width - 2 * MARGIN) / (layout.right - layout.left);
    return Math.min(across, (view.height - 2 * MARGIN) / this.bottom, 1.2);
  }

  fit(least = 0.05) {
    const { view, layout } = this;
    const fitting = this.fittingScale();
    view.scale = Math.max(fitting, least);
    const middle =
      fitting < least
        ? (layout.x.get(this.state.selected) ?? 0)
        : (layout.left + layout.right) / 2;
    view.x = view.width / 2 - middle * view.scale;
    view.y = MARGIN;
    view.automatic = true;
  }

  /** Opens the most useful splits, as many as stay legible. */
  openBest() {
    const { state } = this;
    const { rank } = state.page.nodes;
    const splits = state.branch().filter((node) => state.splits(node));
    state.open = new Set([0]);
    for (const node of splits.sort((a, b) => rank[a] - rank[b]).slice(1, 80)) {
      if (!state.open.has(state.parent[node])) continue;
      state.open.add(node);
      this.place();
      if (this.fittingScale() < LEGIBLE) state.open.delete(node);
    }
    this.place();
    this.fit(LEGIBLE);
  }

  /**
   * Lays the tree out again, keeping the node in focus where it was.
   * @param {number[]} found The nodes that match the search.
   */
  update(found) {
    const { state, view, painter } = this;
    const path =
      state.tab === "case" ? casePath(state) : state.path(state.selected);
    const focus = path[path.length - 1];
    const before = this.layout.x.get(focus);
    const shape = this.drawn.join();
    this.lit = new Set(path);
    this.place();
    // A closed branch stands for the matches in it.
    const drawnAbove = (/** @type {number} */ node) => {
      while (!this.layout.x.has(node)) node = state.parent[node];
      return node;
    };
    this.found = new Set(found.map(drawnAbove));

    const x = this.layout.x.get(focus) ?? 0;
    const reshaped = shape !== this.drawn.join();
    if (reshaped && view.automatic && this.fittingScale() >= 0.55) this.fit();
    else view.x -= (x - (before ?? x)) * view.scale;
    if (reshaped || focus !== this.focus) {
      if (view.scale < 0.3 && focus !== this.focus) view.scale = LEGIBLE;
      const top = state.depth[focus] * painter.levelHeight;
      const below = this.isOpen(focus) ? painter.levelHeight : 0;
      const half = painter.describe(focus).width / 2 + 8;
      const bottom = top + below + painter.boxHeight + 30;
      view.reveal(
        x - half,
        top - (focus > 0 ? painter.headHeight : 8),
        x + half,
        bottom,
      );
    }
    this.focus = focus;
    this.draw();
  }

  /** @param {boolean} whole Whether to draw all that is open, for paper. */
  draw(whole = false) {
    const { state, view, painter, layout } = this;
    const { scale } = view;
    const [left, top, width, height] = whole
      ? [layout.left - 8, -8, layout.right - layout.left + 16, this.bottom + 16]
      : [-view.x, -view.y, view.width, view.height].map((x) => x / scale);
    const inView = (/** @type {number[]} */ [from, to, y]) =>
      Math.max(from, to) > left - 150 &&
      Math.min(from, to) < left + width + 150 &&
      y > top - painter.levelHeight &&
      y < top + height + 50;
    const [edges, lit, boxes] = [svg("g"), svg("g"), svg("g")];
    for (const node of this.drawn) {
      const x = layout.x.get(node) ?? 0;
      const y = state.depth[node] * painter.levelHeight;
      const from = layout.x.get(state.parent[node]) ?? x;
      const isLit = this.lit.has(node);
      if (node > 0 && inView([from, x, y]))
        (isLit ? lit : edges).append(painter.edge(node, from, x, isLit));
      if (!inView([x, x, y]) && node !== state.selected) continue;
      const marks = `${isLit ? "lit" : ""} ${this.found.has(node) ? "found" : ""}`;
      const words = whole || scale > 0.3;
      const open = this.isOpen(node);
      boxes.append(painter.node(node, x, { open, marks, words }));
    }
    this.picture.setAttribute("viewBox", [left, top, width, height].join(" "));
    this.picture.style.maxWidth = whole ? `${width}px` : "";
    refill(this.picture, edges, lit, boxes);
    const active = `node-${state.selected + 1}`;
    this.element.setAttribute("aria-activedescendant", active);
  }

  /** @param {Element} target */
  click(target) {
    const { state } = this;
    const id = target.closest(".node")?.getAttribute("data-node");
    if (!id) return;
    const node = Number(id);
    if (target.closest(".pill")) {
      if (state.splits(node)) state.toggle(node);
      else state.snip(node);
    } else if (state.tab === "prune") {
      state.snip(node);
    } else {
      if (state.tab !== "rules") state.tab = "node";
      state.select(node);
    }
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const { state, view } = this;
    const node = state.selected;
    const sideways = (/** @type {number} */ step) => {
      const depth = state.depth[node];
      const level = this.drawn.filter((at) => state.depth[at] === depth);
      state.select(
        level[clamp(level.indexOf(node) + step, 0, level.length - 1)],
      );
    };
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      ArrowUp: () => state.select(Math.max(state.parent[node], 0)),
      ArrowDown: () => state.select(state.splits(node) ? node + 1 : node),
      ArrowLeft: () => sideways(-1),
      ArrowRight: () => sideways(1),
      Home: () => state.select(0),
      Enter: () => state.toggle(node),
      " ": () => state.toggle(node),
      Delete: () => state.snip(node),
      Backspace: () => state.snip(node),
      "+": () => view.zoom(1.25),
      "=": () => view.zoom(1.25),
      "-": () => view.zoom(0.8),
      0: () => {
        this.fit();
        this.draw();
      },
    };
    const action = actions[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    // The form lights its own path, so a move must leave it.
    if (state.tab === "case" && !"+=-0".includes(event.key)) state.tab = "node";
    action();
  }
}
