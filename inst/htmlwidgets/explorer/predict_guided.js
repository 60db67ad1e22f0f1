// What predict() does for one row of a guided tree, whose terms add up along
// the row's path.

import { clamp } from "./format.js";
import { casePath } from "./predict.js";
import { sumOf } from "./scores.js";

/**
 * @import { Prediction } from "./predict.js"
 * @import { State } from "./state.js"
 * @import { Guided } from "./types.js"
 */

/**
 * What the slope of term `k` multiplies.
 * @param {Guided["terms"]} terms
 * @param {number} k
 * @param {number} x
 */
function termValue({ kind, from, to, centre, levels }, k, x) {
  if (Number.isNaN(x)) return Number(kind[k] === "missing");
  if (kind[k] === "slope") return clamp(x, from[k], to[k]) - centre[k];
  if (kind[k] === "levels") return Number(levels[k].includes(x));
  const above = x > from[k] || from[k] === -Infinity;
  return Number(kind[k] === "range" && above && x <= to[k]);
}

/**
 * As decide_classes() in R, where the first class wins a tie.
 * @param {State} state
 * @param {Guided} guided
 * @param {number[]} shares
 */
function decideClass(state, { threshold, costs }, shares) {
  const decision = state.page.classes?.decision;
  const limit = decision?.thresholds[state.threshold ?? -1] ?? threshold;
  if (decision && limit !== null) {
    const { event } = decision;
    return shares[event] > limit * (1 + 1e-12) ? event : 1 - event;
  }
  if (!costs) return shares.findIndex((p) => p >= Math.max(...shares) - 1e-12);
  const expected = costs.map((paid) =>
    sumOf(paid.map((x, k) => x * shares[k])),
  );
  return expected.findIndex((x) => x <= Math.min(...expected) * (1 + 1e-12));
}

/**
 * @param {State} state
 * @param {Guided} guided
 * @returns {Prediction}
 */
export function predictGuided(state, guided) {
  const { link, lower, upper, intercepts, shifts, terms } = guided;
  const { nodes, predictors, credits, classes } = state.page;
  const path = casePath(state);
  const scores = intercepts.map((column) => column[0]);
  const changes = credits.map(() => scores.map(() => 0));
  /** @type {(variable: number, score: number, change: number) => void} */
  const add = (variable, score, change) => {
    scores[score] += change;
    changes[predictors[variable].credit][score] += change;
  };
  for (const node of path.slice(1)) {
    const variable = nodes.variable[state.parent[node]];
    intercepts.forEach((column, score) => add(variable, score, column[node]));
  }
  terms.node.forEach((node, k) => {
    if (!path.includes(node)) return;
    const x = termValue(terms, k, state.row[terms.variable[k]]);
    add(terms.variable[k], terms.score[k], terms.slope[k] * x);
  });

  const held = scores.map((x, k) => clamp(x, lower, upper) + shifts[k]);
  const event = classes?.decision?.event;
  const odds = (classes?.labels ?? []).map((_, k) =>
    Math.exp(link === "softmax" ? held[k] : k === event ? held[0] : 0),
  );
  const shares = odds.map((x) => x / sumOf(odds));
  const decided = classes ? decideClass(state, guided, shares) : 0;
  const explained = (/** @type {number[]} */ x) =>
    link === "softmax" ? x[decided] - sumOf(x) / x.length : x[0];
  const sum = explained(held);
  const parts = changes.map(explained);
  const value =
    shares[event ?? decided] ?? (link === "log" ? Math.exp(sum) : sum);
  return { value, sum, shares, decided, baseline: sum - sumOf(parts), parts };
}
