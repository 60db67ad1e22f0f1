// Finds the nodes that have to do with a predictor or a level.

import { childFor } from "./predict.js";

/** @import { State } from "./state.js" */

/**
 * The nodes that split on a predictor of that name or have a term of it, and
 * those that a split sends a level of that name to.
 * @param {State} state
 */
export function findNodes(state) {
  const query = state.query.trim().toLowerCase();
  if (query === "") return [];
  const { nodes, predictors, equations, guided } = state.page;
  const matches = (/** @type {string} */ text) =>
    text.toLowerCase().includes(query);
  const named = predictors.map(({ name }) => matches(name));
  const branch = state.branch();
  const found = new Set(
    branch.filter((node) => state.splits(node) && named[nodes.variable[node]]),
  );

  const codes = predictors.map(({ levels }) =>
    levels.flatMap((level, k) => (matches(level) ? [k + 1] : [])),
  );
  const terms = (guided ?? equations)?.terms;
  terms?.node.forEach((node, k) => {
    const j = terms.variable[k];
    const hit = named[j] || terms.levels[k].some((x) => codes[j].includes(x));
    if (hit && (guided || !state.splits(node))) found.add(node);
  });

  codes.forEach((all, j) => {
    if (named[j] || all.length === 0) return;
    /** The matching levels that can reach each node. */
    const reach = new Map([[0, all]]);
    for (const node of branch.slice(1)) {
      const parent = state.parent[node];
      let here = reach.get(parent) ?? [];
      if (nodes.variable[parent] === j) {
        here = here.filter((code) => childFor(nodes, parent, code) === node);
        if (here.length > 0) found.add(node);
      }
      reach.set(node, here);
    }
  });
  return branch.filter((node) => found.has(node));
}
