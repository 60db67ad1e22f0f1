// Scores some leaves, by adding up their sums.

import { figure, numberText, percentText } from "./format.js";

/**
 * @import { State } from "./state.js"
 * @import { ScoreKind, Sums } from "./types.js"
 */

/** @param {number[]} x */
export function sumOf(x) {
  return x.reduce((total, one) => total + one, 0);
}

/**
 * The weight of each actual class in some leaves, by predicted class.
 * @param {State} state
 * @param {Sums} set
 * @param {number[]} leaves
 */
export function confusion(state, { cells, labels = [] }, leaves) {
  const matrix = labels.map(() => labels.map(() => 0));
  const event = state.page.classes?.decision?.event ?? 0;
  if (!cells) return matrix;
  const wanted = new Uint8Array(state.parent.length);
  for (const leaf of leaves) wanted[leaf] = 1;
  cells.node.forEach((node, cell) => {
    if (!wanted[node]) return;
    let predicted = cells.decided[cell];
    if (cells.passed && state.threshold !== null)
      predicted = cells.passed[cell] > state.threshold ? event : 1 - event;
    cells.counts.forEach((column, k) => (matrix[k][predicted] += column[cell]));
  });
  return matrix;
}

/**
 * Each of the page's scores, which is NaN where it is not known.
 * @param {State} state
 * @param {Sums} set
 * @param {number[]} leaves
 */
export function scoreLeaves(state, set, leaves) {
  const loss = sumOf(leaves.map((leaf) => set.loss[leaf] ?? NaN));
  const weight = sumOf(leaves.map((leaf) => (set.weight ?? set.n)[leaf]));
  const matrix = confusion(state, set, leaves);
  /** @param {(truth: number, predicted: number) => number} price */
  const priced = (price) =>
    !Number.isNaN(loss)
      ? sumOf(matrix.map((row, i) => sumOf(row.map((w, j) => w * price(i, j)))))
      : NaN;
  const explained = () => (set.reference ? 1 - loss / set.reference : NaN);
  /** @type {Record<ScoreKind, () => number>} */
  const formulas = {
    mean: () => loss / weight,
    root: () => Math.sqrt(loss / weight),
    rsq: explained,
    explained,
    accuracy: () => priced((i, j) => Number(i === j)) / weight,
    cost: () =>
      priced((i, j) =>
        j < (state.page.classes?.labels.length ?? 0)
          ? (set.costs?.[j][i] ?? NaN)
          : 0,
      ),
  };
  return state.page.scores.kind.map((kind) => formulas[kind]());
}

/**
 * @param {ScoreKind} kind
 * @param {number} value
 */
export function scoreFigure(kind, value) {
  if (kind === "accuracy" || kind === "explained")
    return figure(value, percentText(value));
  if (!(Math.abs(value) < 100)) return figure(value, numberText(value, 3));
  return figure(
    value,
    kind === "rsq" ? value.toFixed(3) : value.toPrecision(3),
  );
}
