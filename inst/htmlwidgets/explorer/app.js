// Puts the page together, and keeps its parts in step with the state.

import { button, html, refill } from "./dom.js";
import { countText } from "./format.js";
import { casePanel } from "./panel_case.js";
import { nodePanel } from "./panel_node.js";
import { prunePanel } from "./panel_prune.js";
import { rulesPanel } from "./panel_rules.js";
import { termsPanel } from "./panel_terms.js";
import { scoreFigure, scoreLeaves } from "./scores.js";
import { findNodes } from "./search.js";
import { State } from "./state.js";
import { colourKey, toolbar } from "./view_tools.js";
import { TreeView } from "./view_tree.js";

/** @import { Page } from "./types.js" */

/** @type {WeakMap<HTMLElement, AbortController>} */
const MOUNTED = new WeakMap();

/**
 * Shows a page in `host`, in place of any that was there. A shadow root keeps
 * its styles and ids apart from those of the document around it.
 * @param {HTMLElement} host
 * @param {Page} page
 * @param {string} style
 */
export function mount(host, page, style) {
  MOUNTED.get(host)?.abort();
  const listening = new AbortController();
  MOUNTED.set(host, listening);
  const root = host.shadowRoot ?? host.attachShadow({ mode: "open" });

  const state = new State(page, update);
  const tree = new TreeView(state);
  const tools = toolbar(state, tree);
  const rules = rulesPanel(state);
  /** @type {Record<string, { element: Element, update(found: number[]): void }>} */
  const panels = {
    node: nodePanel(state),
    rules,
    case: casePanel(state),
    prune: prunePanel(state),
  };
  if (page.guided) panels.terms = termsPanel(page, page.guided);
  if (page.guided?.curves.length) state.tab = "terms";
  const tabs = tabList(state, Object.keys(panels));
  const panel = html("div", { id: "panel", role: "tabpanel", tabindex: 0 });
  const summary = html("p", { id: "summary" });
  const key = colourKey(page);
  const paper = html("div", { class: "paper" });

  function update() {
    const focused = root.activeElement;
    const found = findNodes(state);
    refill(summary, ...summaryParts(state));
    tools.update(found);
    tabs.update();
    // The key's note may name the fit's own threshold.
    key.classList.toggle("outdated", state.threshold !== null);
    const { element } = panels[state.tab];
    if (element.parentNode !== panel) refill(panel, element).scrollTop = 0;
    panel.setAttribute("aria-labelledby", `tab-${state.tab}`);
    tree.element.classList.toggle("case", state.tab === "case");
    panels[state.tab].update(found);
    tree.update(found);
    if (focused && !focused.isConnected)
      root.getElementById(focused.id)?.focus({ preventScroll: true });
  }

  root.replaceChildren(
    html("style", {}, style),
    html(
      "div",
      { class: "page" },
      html(
        "header",
        {},
        html("h1", {}, page.title),
        summary,
        page.notice && html("p", { id: "notice" }, page.notice),
      ),
      html(
        "div",
        { class: "columns" },
        html("section", {}, tools.element, tree.element, key),
        html("aside", {}, tabs.element, panel),
      ),
      paper,
    ),
  );

  // A page in a hidden tab has no size until it is shown.
  let [opened, printing] = [false, false];
  function resized() {
    if (printing || tree.view.width === 0) return;
    if (!opened) tree.openBest();
    else if (tree.view.automatic && tree.fittingScale() >= 0.55) tree.fit();
    opened = true;
    tree.draw();
  }
  update();
  resized();
  const observer = new ResizeObserver(resized);
  observer.observe(tree.element);
  listening.signal.addEventListener("abort", () => observer.disconnect());

  const onPrint = () => {
    printing = true;
    tree.draw(true);
    if (state.tab !== "rules") paper.append(rules.element);
    rules.update(findNodes(state), true);
  };
  const afterPrint = () => {
    printing = false;
    refill(paper);
    update();
  };
  addEventListener("beforeprint", onPrint, { signal: listening.signal });
  addEventListener("afterprint", afterPrint, { signal: listening.signal });
}

/**
 * The size and the first score of the tree as it now stands.
 * @param {State} state
 */
function summaryParts(state) {
  const { sets, scores, unit } = state.page;
  const leaves = state.leaves();
  const pruned = leaves.length < state.fullSize;
  const size = countText(leaves.length, "leaf", "leaves");
  const facts = [
    [countText(sets[0].n[0], unit)],
    [pruned ? `pruned to ${size}` : size],
    ...sets.flatMap((set) => {
      const [score] = scoreLeaves(state, set, leaves);
      const name = scores.label[0].replace(/^.(?=[a-z])/, (x) =>
        x.toLowerCase(),
      );
      const value = html("b", {}, scoreFigure(scores.kind[0], score));
      return Number.isNaN(score) ? [] : [[`${set.label} ${name} `, value]];
    }),
  ];
  return facts.map((parts) => html("span", {}, ...parts));
}

/**
 * @param {State} state
 * @param {string[]} names
 */
function tabList(state, names) {
  const show = (/** @type {string} */ name) => {
    state.tab = name;
    state.changed();
  };
  const tabs = names.map((name) =>
    button(
      `tab-${name}`,
      name[0].toUpperCase() + name.slice(1),
      () => show(name),
      {
        role: "tab",
        "aria-controls": "panel",
      },
    ),
  );
  const element = html("div", { role: "tablist" }, ...tabs);
  element.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: names.length - 1, ArrowRight: 1 }[event.key];
    if (!step) return;
    const next = (names.indexOf(state.tab) + step) % names.length;
    show(names[next]);
    tabs[next].focus();
  });
  function update() {
    tabs.forEach((tab, k) => {
      tab.setAttribute("aria-selected", String(names[k] === state.tab));
      tab.tabIndex = names[k] === state.tab ? 0 : -1;
    });
  }
  return { element, update };
}
