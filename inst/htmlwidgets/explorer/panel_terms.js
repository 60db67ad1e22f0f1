// The shared terms of a guided tree, in words and as a picture by predictor.

import { chartKey, lineChart } from "./chart.js";
import { bar, html, note } from "./dom.js";

/** @import { Curve, Guided, Page } from "./types.js" */

/**
 * @param {Page} page
 * @param {Guided} guided
 */
export function termsPanel({ classes }, { link, legend, curves }) {
  const series =
    classes && link === "softmax"
      ? classes.labels.map((name, k) => ({ name, colour: classes.colours[k] }))
      : [{ name: "", colour: "#1f6fa8" }];
  // One scale for all the predictors shows which of them matter.
  const effects = [0, ...curves.flatMap(({ effect }) => effect.flat())];
  const low = effects.reduce((a, b) => Math.min(a, b));
  const high = effects.reduce((a, b) => Math.max(a, b));
  const place = (/** @type {number} */ y) => (y - low) / (high - low || 1);
  const shown = (/** @type {number} */ y) => (link === "log" ? Math.exp(y) : y);

  /** @param {Curve} curve */
  function picture({ name, x, labels, ends, effect }) {
    if (labels) {
      const rows = labels.flatMap((label, at) => {
        const bars = series.map(({ colour }, k) =>
          bar(place(0), place(effect[k][at]), colour),
        );
        const track = html("span", { class: "track" }, ...bars);
        track.style.backgroundPositionX = `${100 * place(0)}%`;
        return [html("span", {}, label), track];
      });
      return html("div", { class: "levels" }, ...rows);
    }
    return lineChart(
      `The effect of ${name}`,
      series.map(({ colour }, k) => ({ colour, x, y: effect[k].map(shown) })),
      [
        [x[0], ends[0]],
        [x[x.length - 1], ends[1]],
      ],
      { base: shown(0), span: [low, high].map(shown) },
    );
  }

  const sections = curves.map((curve) =>
    html(
      "li",
      {},
      html("h3", {}, curve.name, curve.typical && ` (${curve.typical})`),
      note(curve.text.join(", ")),
      curve.effect.flat().some((y) => y !== 0) && picture(curve),
    ),
  );
  const element = html(
    "div",
    {},
    html("h2", {}, curves.length > 0 ? "Shared terms" : "No shared terms"),
    note(legend),
    series.length > 1 && chartKey(series),
    html("ul", { id: "terms" }, ...sections),
  );
  return { element, update() {} };
}
