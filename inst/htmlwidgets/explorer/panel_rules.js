// The sortable table of rules, a page at a time.

import { button, html, note, refill } from "./dom.js";
import { countText, numberText, percentText } from "./format.js";
import { ruleParts } from "./panel_node.js";
import { nodeClass, nodeText } from "./predict.js";

/** @import { State } from "./state.js" */

const PAGE_ROWS = 40;

/**
 * @typedef {object} Column
 * @property {string} name
 * @property {(leaf: number) => number} value What it is sorted by.
 * @property {(leaf: number) => string} text
 */

/**
 * @param {State} state
 * @returns {Column[]}
 */
function ruleColumns(state) {
  const { classes, numbers, sets, equations, guided } = state.page;
  const [training, held] = sets;
  const event = classes?.decision?.event;
  /** The class whose share is shown for a leaf. */
  const shown = (/** @type {number} */ leaf) =>
    event ?? (classes ? nodeClass(state, classes, leaf) : 0);
  /** @type {Column[]} */
  const columns = [
    { name: "Rule", value: (leaf) => leaf, text: () => "" },
    {
      name: equations || guided ? "Average" : "Predicts",
      value: (leaf) =>
        classes
          ? classes.shares[shown(leaf)][leaf] + 2 * shown(leaf)
          : (numbers?.value[leaf] ?? NaN),
      text: (leaf) =>
        nodeText(state, leaf) + (classes ? `\n${classes.text[leaf]}` : ""),
    },
    {
      name: "n",
      value: (leaf) => training.n[leaf],
      text: (leaf) => numberText(training.n[leaf], 1),
    },
  ];
  if (!held) return columns;
  const counts = held.labels?.map(() => held.n.map(() => 0)) ?? [];
  held.cells?.counts.forEach((column, k) =>
    held.cells?.node.forEach((node, cell) => (counts[k][node] += column[cell])),
  );
  const value = (/** @type {number} */ leaf) =>
    classes
      ? counts[shown(leaf)][leaf] / (held.weight ?? held.n)[leaf]
      : (held.observed?.[leaf] ?? NaN);
  const write = classes ? percentText : numberText;
  const text = (/** @type {number} */ leaf) =>
    `${write(value(leaf))}\nn = ${numberText(held.n[leaf], 1)}`;
  return [...columns, { name: held.label, value, text }];
}

/** @param {State} state */
export function rulesPanel(state) {
  const element = html("div");
  const columns = ruleColumns(state);
  let [sorted, direction, first, selected] = [0, 1, 0, -1];

  /** @param {number[]} found */
  function listed(found) {
    const hits = new Set(found);
    const { value } = columns[sorted];
    const key = (/** @type {number} */ leaf) =>
      Number.isNaN(value(leaf)) ? Infinity : direction * value(leaf);
    return state
      .leaves()
      .filter(
        (leaf) =>
          !state.query.trim() || state.path(leaf).some((at) => hits.has(at)),
      )
      .map((leaf) => [key(leaf), leaf])
      .sort((a, b) => a[0] - b[0] || a[1] - b[1])
      .map(([, leaf]) => leaf);
  }

  /** @param {number} leaf */
  const isChosen = (leaf) =>
    state.selected > 0 &&
    leaf >= state.selected &&
    leaf <= state.end[state.selected];

  /** @param {number} leaf */
  function row(leaf) {
    const id = button(`leaf-${leaf + 1}`, String(leaf + 1), () => {}, {
      "aria-label": `Show leaf ${leaf + 1}`,
    });
    id.style.borderColor = state.page.nodes.fill[leaf];
    return html(
      "tr",
      { class: isChosen(leaf) && "chosen", click: () => state.select(leaf) },
      html("th", { scope: "row" }, id, ...ruleParts(state, leaf)),
      ...columns.slice(1).map(({ text }) => html("td", {}, text(leaf))),
    );
  }

  /** @type {(column: Column, k: number) => HTMLElement} */
  function heading({ name }, k) {
    const order = direction > 0 ? "ascending" : "descending";
    const sort = button(`sort-${k + 1}`, name, () => {
      direction = k === sorted ? -direction : k > 0 ? -1 : 1;
      [sorted, first] = [k, 0];
      state.changed();
    });
    return html(
      "th",
      { scope: "col", "aria-sort": k === sorted && order },
      sort,
    );
  }

  /**
   * @param {number[]} found The nodes that match the search.
   * @param {boolean} whole Whether to list every rule, for paper.
   */
  function update(found, whole = false) {
    const leaves = listed(found);
    const moved = selected !== state.selected;
    selected = state.selected;
    const place = moved ? leaves.findIndex(isChosen) : -1;
    if (place >= 0) first = place - (place % PAGE_ROWS);
    if (first >= leaves.length) first = 0;
    const last = Math.min(first + PAGE_ROWS, leaves.length);
    /** @type {(id: string, text: string, to: number) => HTMLElement} */
    const turn = (id, text, to) =>
      button(id, text, () => {
        if (to >= 0 && to < leaves.length) first = to;
        state.changed();
      });
    const count = countText(leaves.length, "rule");
    const paged = !whole && leaves.length > PAGE_ROWS;
    const range = paged ? `${first + 1} to ${last} of ${count}` : count;
    const rows = (whole ? leaves : leaves.slice(first, last)).map(row);
    refill(
      element,
      html(
        "div",
        { class: "heading" },
        note(range + (state.query.trim() ? " that match the search" : "")),
        paged && turn("previous-rules", "Previous", first - PAGE_ROWS),
        paged && turn("next-rules", "Next", last),
      ),
      html(
        "table",
        { id: "rules" },
        html("thead", {}, html("tr", {}, ...columns.map(heading))),
        html("tbody", {}, ...rows),
      ),
    );
    // Only the panel scrolls, and never the document around it.
    const panel = element.parentElement;
    const chosen = rows.find((each) => each.className === "chosen");
    if (moved && panel && chosen) {
      const top =
        chosen.getBoundingClientRect().top - panel.getBoundingClientRect().top;
      if (top < 0 || top > panel.clientHeight - 40) panel.scrollTop += top - 60;
    }
  }
  return { element, update };
}
