// A form for one case, with its prediction and the reasons for it.

import { bar, button, html, note, refill, table } from "./dom.js";
import { predictorField } from "./fields.js";
import { figure, numberText, percentText } from "./format.js";
import { ruleParts } from "./panel_node.js";
import { casePath, predictCase } from "./predict.js";
import { predictGuided } from "./predict_guided.js";

/**
 * @import { Child } from "./dom.js"
 * @import { Prediction } from "./predict.js"
 * @import { State } from "./state.js"
 */

/** @param {State} state */
export function casePanel(state) {
  const { predictors, exposure, guided } = state.page;
  const fields = predictors.map((p, j) => predictorField(`field-${j + 1}`, p));
  if (exposure) {
    const amount = { name: exposure, kind: "number", unit: null, levels: [] };
    fields.push(predictorField("exposure", amount));
  }
  const form = html("form", { input: read }, ...fields.map((f) => f.element));
  form.addEventListener("submit", (event) => event.preventDefault());
  let readable = true;
  function read() {
    const values = fields.map((field) => field.read());
    readable =
      !values.includes(null) && !(exposure && (values.at(-1) ?? 0) < 0);
    state.row = values.map((x) => x ?? NaN);
    state.changed();
  }
  const clear = button("clear", "Clear", () => {
    form.reset();
    read();
  });
  const answer = html("div", { class: "answer", role: "status" });
  const reasons = html("div");

  function update() {
    if (!readable) {
      const sign = exposure ? " An exposure cannot be negative." : "";
      const advice = "Write numbers as in 1250.5, and dates in full.";
      refill(answer, `A value cannot be read. ${advice}${sign}`);
      refill(reasons);
      return;
    }
    const prediction = guided
      ? predictGuided(state, guided)
      : predictCase(state);
    const leaf = casePath(state).at(-1) ?? 0;
    refill(answer, ...answerParts(state, prediction));
    refill(
      reasons,
      html("h3", {}, "It ends in leaf ", figure(leaf + 1, String(leaf + 1))),
      leaf > 0 && html("p", {}, ...ruleParts(state, leaf)),
      ...reasonParts(state, prediction),
    );
  }
  const hint = html("span", { class: "note" }, "Any may be left missing.");
  const heading = html("div", { class: "heading" }, hint, clear);
  return { element: html("div", {}, answer, heading, form, reasons), update };
}

/**
 * @param {State} state
 * @param {Prediction} prediction
 * @returns {Child[]}
 */
function answerParts({ page, row }, { value, shares, decided }) {
  const { classes, response, exposure, numbers } = page;
  // A constant leaf reads as it does in the picture, where that is finer.
  const digits = numbers?.text[0].replace(/e.*|\D/g, "").replace(/^0+/, "");
  const text = numberText(value, Math.max(4, digits?.length ?? 0));
  const shown = classes ? classes.labels[decided] : figure(value, text);
  const amount = exposure ? row[row.length - 1] : NaN;
  const each = shares.map((share, k) =>
    html(
      "span",
      { class: "share", hidden: shares.length > 6 && share < 0.01 },
      `${classes?.labels[k]} `,
      figure(share, percentText(share)),
    ),
  );
  return [
    html("div", {}, `${response} = `, html("b", { id: "prediction" }, shown)),
    html("div", {}, ...each),
    !Number.isNaN(amount) &&
      html(
        "div",
        { id: "total" },
        "At this exposure: ",
        figure(value * amount),
      ),
  ];
}

/**
 * The contributions, from the one that raised the prediction most.
 * @param {State} state
 * @param {Prediction} prediction
 * @returns {Child[]}
 */
function reasonParts({ page }, { sum, decided, baseline, parts }) {
  const { classes, credits, least, guided, response } = page;
  const write = classes && !guided ? percentText : numberText;
  const order = [...parts.keys()]
    .filter((j) => Math.abs(parts[j]) > least)
    .sort((a, b) => parts[b] - parts[a]);
  const [low, high] = [Math.min(0, ...parts), Math.max(0, ...parts)];
  const place = (/** @type {number} */ x) => (x - low) / (high - low);
  const rows = order.map((j) => [
    credits[j],
    bar(place(0), place(parts[j]), `var(--${parts[j] > 0 ? "up" : "down"})`),
    figure(parts[j], (parts[j] > 0 ? "+" : "-") + write(Math.abs(parts[j]))),
  ]);
  const label = classes?.labels[classes.decision?.event ?? decided];
  const scale = {
    none: classes && `the probability of ${label}`,
    identity: undefined,
    log: `the logarithm of ${response}`,
    logit: `the log-odds of ${label}`,
    softmax: `the score of ${label}, less the mean of all the scores`,
  }[guided?.link ?? "none"];
  return [
    table(
      "reasons",
      ["Reasons", "", "Contribution"],
      [
        ["(baseline)", "", figure(baseline, write(baseline))],
        ...rows,
        ["(sum)", "", figure(sum, write(sum))],
      ],
    ),
    scale && note(`They add up to ${scale}.`),
  ];
}
