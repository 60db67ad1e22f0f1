// The chosen node: its rule, its numbers and its rival splits.

import { bar, button, copyable, html, note, refill, table } from "./dom.js";
import { countText, figure, numberText, percentText } from "./format.js";
import { nodeText } from "./predict.js";
import { confusion, scoreFigure, scoreLeaves, sumOf } from "./scores.js";

/**
 * @import { Child } from "./dom.js"
 * @import { State } from "./state.js"
 * @import { Sums } from "./types.js"
 */

/**
 * A node's conditions, each marked off from the next.
 * @param {State} state
 * @param {number} node
 * @returns {Child[]}
 */
export function ruleParts(state, node) {
  const parts = state
    .rule(node)
    .flatMap((text) => [" and ", html("span", { class: "condition" }, text)]);
  return node === 0 ? ["always"] : parts.slice(1);
}

/** @param {State} state */
export function nodePanel(state) {
  const { page } = state;
  const body = html("div");
  const about = html(
    "details",
    {},
    html("summary", {}, "About this fit"),
    html("p", { class: "about" }, page.about),
  );
  function update() {
    const node = state.selected;
    const splits = state.splits(node);
    const leaves = countText(state.leaves(node).length, "leaf", "leaves");
    const snip = splits ? "Snip this branch" : "Restore this branch";
    const value = html("b", {}, nodeText(state, node));
    refill(
      body,
      html(
        "div",
        { class: "heading" },
        html("h2", {}, `${splits ? "Node" : "Leaf"} ${node + 1}`),
        splits && html("span", { class: "note" }, `${leaves} below`),
        state.canSnip(node) && button("snip", snip, () => state.snip(node)),
      ),
      node === 0
        ? note("All rows start here. Click a node to see its rule.")
        : html("p", { id: "rule" }, "If ", ...ruleParts(state, node)),
      html(
        "p",
        { class: "outcome" },
        (page.equations || page.guided) &&
          (page.classes ? "As a whole, " : "On average, "),
        `${page.response} = `,
        value,
      ),
      ...equationParts(state, node),
      ...page.sets.map((set) => nodeTable(state, set, node)),
      ...rivalParts(state, node),
    );
  }
  return { element: html("div", {}, body, about), update };
}

/**
 * @param {State} state
 * @param {number} node
 * @returns {Child[]}
 */
function equationParts(state, node) {
  const { equations, guided } = state.page;
  const lines = (guided ?? equations)?.text[node] ?? [];
  if (lines.length === 0) return [];
  let title = state.splits(node) ? "Its equation, were it a leaf" : "Equation";
  if (guided && node === 0) return [note("Its terms are under Terms.")];
  if (guided) title = "Its own terms, which apply with those above it";
  return [
    html("h3", {}, title),
    html("ul", { id: "equation" }, ...lines.map((x) => html("li", {}, x))),
  ];
}

/**
 * @param {State} state
 * @param {Sums} set
 * @param {number} node
 */
function nodeTable(state, set, node) {
  const { scores, unit, exposure, numbers } = state.page;
  const columns = node === 0 ? [0] : [node, 0];
  /** @type {Child[][]} */
  const rows = [];
  /** @type {(label: string, cell: (at: number, k: number) => Child) => void} */
  const add = (label, cell) => {
    rows.push([label, ...columns.map(cell)]);
  };
  const { n, weight, observed, labels = [] } = set;
  add(unit === "row" ? "Rows" : "Cases", (at) => {
    const share = at > 0 ? ` (${percentText(n[at] / n[0])})` : "";
    return figure(n[at], numberText(n[at], 1) + share);
  });
  if (weight) add(exposure ? "Exposure" : "Weight", (at) => figure(weight[at]));
  if (observed) {
    const label = exposure ? "Observed rate" : "Observed mean";
    add(label, (at) => {
      const value = observed[at] ?? NaN;
      return figure(value, numberText(value, value >= 1e3 ? 4 : 15));
    });
  } else if (numbers) {
    const fitted = state.page.equations || state.page.guided;
    add(fitted ? "Mean" : "Prediction", (at) => numbers.text[at]);
  }
  const totals = columns.map((at) => confusion(state, set, [at]).map(sumOf));
  labels.forEach((label, j) =>
    add(label, (_, k) => {
      const share = totals[k][j] / sumOf(totals[k]);
      return figure(share, percentText(share));
    }),
  );
  const values = columns.map((at) => scoreLeaves(state, set, state.leaves(at)));
  add(`${scores.label[0]} of the tree`, (_, k) =>
    scoreFigure(scores.kind[0], values[k][0]),
  );
  const heads = columns.map((at) => (at > 0 ? "This node" : `All ${unit}s`));
  return table(`node-${set.label.toLowerCase()}`, [set.label, ...heads], rows);
}

/**
 * @param {State} state
 * @param {number} node
 * @returns {Child[]}
 */
function rivalParts(state, node) {
  const { rivals: all, names, nodes, sets, guided } = state.page;
  if (!all || sets[0].n[node] < 2) return [];
  const title = html("h3", {}, "Rival splits");
  const rivals = all[node];
  if (!rivals) {
    const call = `explain_split(${names.tree}, ${names.data}, ${node + 1})`;
    const text = "The page holds those of the larger nodes. For these, run:";
    return [title, note(text), copyable("explain", call)];
  }
  if (rivals.text.length === 0)
    return [title, note("The fit's settings allow no split here.")];
  const most = Math.max(...rivals.saved.map((share) => share ?? 0), 1e-9);
  const taken = nodes.byHand.includes(node) ? "set by hand" : "chosen";
  const items = rivals.text.map((text, k) =>
    html(
      "li",
      {},
      html(
        "div",
        { class: "rival" },
        html(
          "span",
          {},
          text,
          rivals.chosen[k] && html("span", { class: "tag" }, taken),
        ),
        bar(0, Math.max(rivals.saved[k] ?? 0, 0) / most),
        percentText(rivals.saved[k] ?? NaN),
      ),
      copyable(`rival-${k + 1}`, rivals.call[k]),
    ),
  );
  return [
    title,
    note(
      "The share of this node's loss that each split would remove" +
        (guided ? ", leaving all terms aside." : "."),
    ),
    html("ol", { id: "rivals" }, ...items),
  ];
}
