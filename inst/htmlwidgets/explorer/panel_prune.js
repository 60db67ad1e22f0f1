// The sliders for the size and the threshold, with the scores that follow.

import { chartKey, lineChart } from "./chart.js";
import { button, copyable, html, note, refill, table } from "./dom.js";
import { countText, figure, numberText, percentText } from "./format.js";
import { confusion, scoreFigure, scoreLeaves, sumOf } from "./scores.js";

/**
 * @import { State } from "./state.js"
 * @import { Sums } from "./types.js"
 */

/**
 * @param {string} id
 * @param {number} stops
 * @param {(stop: number) => void} moved
 */
function slider(id, stops, moved) {
  const text = html("span");
  const input = html("input", {
    id,
    type: "range",
    max: stops - 1,
    disabled: stops < 2,
    input() {
      moved(input.valueAsNumber);
    },
  });
  /** @type {(stop: number, words: string) => void} */
  const set = (stop, words) => {
    input.valueAsNumber = stop;
    input.setAttribute("aria-valuetext", words);
    refill(text, words);
  };
  return { element: html("label", { class: "slider" }, text, input), set };
}

/** @param {State} state */
export function prunePanel(state) {
  const { path, classes, scores, sets, prunable } = state.page;
  const decision = classes?.decision;
  const size = slider("size", prunable ? path.leaves.length : 1, (stop) =>
    state.prune(path.leaves[stop]),
  );
  const threshold =
    decision &&
    slider("threshold", decision.thresholds.length, (stop) => {
      state.threshold = stop === decision.own ? null : stop;
      state.changed();
    });
  const reset = button("reset", "Reset", () => {
    state.snips.clear();
    state.threshold = null;
    state.prune(state.fullSize);
  });
  const [chart, results, matrices] = [html("div"), html("div"), html("div")];

  function update() {
    const leaves = state.leaves();
    const isKnown = (/** @type {Sums} */ set) =>
      leaves.every((leaf) => set.loss[leaf] !== null);
    const snipped = leaves.length < state.size;
    size.set(
      path.leaves.indexOf(state.size),
      `The best tree of ${countText(state.size, "leaf", "leaves")}` +
        (snipped ? `, snipped to ${leaves.length}` : ""),
    );
    refill(chart, ...(path.leaves.length > 1 ? pathChart(state) : []));
    const values = sets.map((set) => scoreLeaves(state, set, leaves));
    const rows = scores.kind.map((kind, k) => [
      scores.label[k],
      ...values.map((each) => scoreFigure(kind, each[k])),
    ]);
    refill(
      results,
      table("scores", ["Score", ...sets.map((set) => set.label)], rows),
      !isKnown(sets[0]) &&
        note(
          "For these training scores, make the page with the training data.",
        ),
      html("h3", {}, "This tree in R"),
      copyable("call", state.call()),
    );
    if (decision && threshold) {
      const stop = state.threshold ?? decision.own;
      const percent = numberText(100 * decision.thresholds[stop]);
      const event = classes.labels[decision.event];
      threshold.set(
        stop,
        `Predict ${event} above a probability of ${percent}%`,
      );
    }
    const known = classes ? sets.filter(isKnown) : [];
    refill(matrices, ...known.map((set) => confusionTable(state, set, leaves)));
  }

  const hint = prunable
    ? "Click a node to snip or restore its branch."
    : "Pruning this tree solves its leaves again, which only R can do.";
  const element = html(
    "div",
    {},
    html(
      "div",
      { class: "heading" },
      html("span", { class: "note" }, hint),
      reset,
    ),
    size.element,
    threshold?.element,
    decision && matrices,
    results,
    chart,
    !decision && matrices,
  );
  return { element, update };
}

/** @param {State} state */
function pathChart({ page, size }) {
  const { leaves, errors } = page.path;
  const x = leaves.map(Math.log);
  const series = [
    { name: "Training", colour: "#1f6fa8" },
    { name: "Cross-validated", colour: "#d55e00" },
    { name: "Held-out", colour: "#009e73" },
  ];
  const lines = errors.flatMap((y, k) => (y ? [{ ...series[k], x, y }] : []));
  const most = leaves[leaves.length - 1];
  const between = [3, 10, 30, 100, 300].filter((n) => n < most ** 0.72);
  /** @type {[number, string][]} */
  const ticks = [1, ...between].map((n) => [Math.log(n), String(n)]);
  ticks.push([Math.log(most), countText(most, "leaf", "leaves")]);
  const label = "The error of each tree on the pruning path";
  return [
    html("h3", {}, "Error, relative to a constant prediction"),
    lineChart(label, lines, ticks, { span: [1], mark: Math.log(size) }),
    chartKey(lines),
  ];
}

/**
 * @param {State} state
 * @param {Sums} set
 * @param {number[]} leaves
 */
function confusionTable(state, set, leaves) {
  const predicted = state.page.classes?.labels ?? [];
  const rows = confusion(state, set, leaves).map((row, i) => [
    `Actual ${set.labels?.[i]}`,
    ...predicted.map((_, j) => {
      const count = figure(row[j]);
      return i === j ? html("b", {}, count) : count;
    }),
    percentText(row[i] / sumOf(row)),
  ]);
  const heads = [`${set.label}: predicted`, ...predicted, "Correct"];
  const id = `confusion-${set.label.toLowerCase()}`;
  return html("div", { class: "wide" }, table(id, heads, rows));
}
