// What predict() does for one row, in the tree as it now stands.

import { clamp } from "./format.js";

/**
 * @import { State } from "./state.js"
 * @import { Classes, Equations, Nodes } from "./types.js"
 */

/**
 * @typedef {object} Prediction
 * @property {number} value A number, or the probability that is explained.
 * @property {number} sum Of the baseline and the contributions.
 * @property {number[]} shares Of the classes, if there are any.
 * @property {number} decided The class.
 * @property {number} baseline
 * @property {number[]} parts The contributions, by the page's `credits`.
 */

/**
 * The one routing rule, as in src/core/tree/tree.h.
 * @param {Nodes} nodes
 * @param {number} node
 * @param {number} x
 */
export function childFor(nodes, node, x) {
  const levels = nodes.levels[node];
  let left = x <= nodes.threshold[node];
  if (Number.isNaN(x)) left = nodes.missingLeft[node] === 1;
  else if (levels) left = levels.includes(x) === (nodes.levelsLeft[node] === 1);
  return left ? node + 1 : nodes.right[node];
}

/**
 * The nodes that the case passes through.
 * @param {State} state
 */
export function casePath(state) {
  const { nodes } = state.page;
  const path = [0];
  for (let at = 0; state.splits(at); path.push(at))
    at = childFor(nodes, at, state.row[nodes.variable[at]]);
  return path;
}

/**
 * @param {State} state
 * @param {Classes} classes
 * @param {number} node
 */
export function nodeClass(state, { decision, shares, decided }, node) {
  if (!decision || state.threshold === null) return decided[node];
  const limit = decision.thresholds[state.threshold] * (1 + 1e-12);
  const { event } = decision;
  return shares[event][node] > limit ? event : 1 - event;
}

/**
 * What a node predicts, in a word or a number.
 * @param {State} state
 * @param {number} node
 */
export function nodeText(state, node) {
  const { classes, numbers } = state.page;
  return classes
    ? classes.labels[nodeClass(state, classes, node)]
    : (numbers?.text[node] ?? "");
}

/**
 * @param {State} state
 * @returns {Prediction}
 */
export function predictCase(state) {
  const { nodes, predictors, credits, numbers, classes, equations } =
    state.page;
  const path = casePath(state);
  const leaf = path[path.length - 1];
  const decided = classes ? nodeClass(state, classes, leaf) : 0;
  const traced = classes
    ? classes.shares[classes.decision?.event ?? decided]
    : (numbers?.value ?? []);
  const values = path.map((node) => traced[node]);
  const parts = credits.map(() => 0);
  let value = traced[leaf];
  if (equations) {
    const own = evaluateEquation(equations, leaf, value, state.row);
    values[values.length - 1] = own.origin;
    value = own.value;
    for (const [variable, change] of own.changes)
      parts[predictors[variable].credit] += change;
  }
  path.slice(0, -1).forEach((node, k) => {
    parts[predictors[nodes.variable[node]].credit] += values[k + 1] - values[k];
  });
  const shares = classes?.shares.map((column) => column[leaf]) ?? [];
  return { value, sum: value, shares, decided, baseline: values[0], parts };
}

/**
 * A leaf's equation, and its terms as changes from the leaf's mean. Where the
 * sum passes a limit, they are scaled down alike to meet it.
 * @param {Equations} equations
 * @param {number} leaf
 * @param {number} mean
 * @param {number[]} row
 */
function evaluateEquation({ intercept, lower, upper, terms }, leaf, mean, row) {
  const limited = (/** @type {number} */ x) =>
    clamp(x, lower[leaf], upper[leaf]);
  const huge = Math.min(1e100 * (upper[leaf] - lower[leaf]), 1e300);
  let sum = intercept[leaf];
  let total = 0;
  /** @type {[number, number][]} */
  const changes = [];
  terms.node.forEach((node, k) => {
    if (node !== leaf) return;
    let x = row[terms.variable[k]];
    if (terms.levels[k].length > 0) x = Number(terms.levels[k].includes(x));
    if (Number.isNaN(x)) x = terms.fill[k];
    sum += terms.slope[k] * x;
    const change = clamp(terms.slope[k] * (x - terms.centre[k]), -huge, huge);
    changes.push([terms.variable[k], change]);
    total += change;
  });
  const origin = limited(changes.length > 0 ? mean : sum);
  const room = clamp(total, lower[leaf] - origin, upper[leaf] - origin);
  const scale = Number.isNaN(sum) || total === 0 ? 0 : room / total;
  for (const change of changes) change[1] *= total === 0 ? 1 : scale;
  return { value: Number.isNaN(sum) ? mean : limited(sum), origin, changes };
}
