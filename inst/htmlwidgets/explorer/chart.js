// A small chart of lines.

import { html, svg } from "./dom.js";
import { numberText } from "./format.js";

/**
 * @typedef {object} Line
 * @property {string} colour
 * @property {number[]} x
 * @property {number[]} y
 */

/**
 * @param {string} label What it shows, for those who cannot see it.
 * @param {Line[]} lines
 * @param {[number, string][]} ticks On the x axis. The outer two are its ends.
 * @param {{ base?: number, span?: number[], mark?: number }} rules A level on
 *   the y axis to rule, others to make room for, and a place on the x axis to
 *   mark.
 */
export function lineChart(label, lines, ticks, { base = 0, span = [], mark }) {
  const [left, right, top, bottom] = [46, 346, 8, 112];
  const ys = [
    base,
    ...span,
    ...lines.flatMap(({ y }) => y.filter(Number.isFinite)),
  ];
  const [low, high] = [Math.min(...ys), Math.max(...ys)];
  const [from, to] = [ticks[0][0], ticks[ticks.length - 1][0]];
  const across = (/** @type {number} */ x) =>
    left + ((right - left) * (x - from)) / (to - from || 1);
  const up = (/** @type {number} */ y) =>
    bottom - ((bottom - top) * (y - low)) / (high - low || 1);
  const clear = (/** @type {number} */ y) => Math.abs(up(y) - up(base)) > 12;
  const levels = [base, ...[low, high].filter(clear)].flatMap((y) => [
    svg("path", { class: "grid", d: `M${left} ${up(y)}H${right}` }),
    svg(
      "text",
      { x: left - 5, y: up(y) + 4, "text-anchor": "end" },
      numberText(y, 3),
    ),
  ]);
  const labels = ticks.map(([x, text], k) => {
    const anchor = k === 0 ? "start" : k + 1 < ticks.length ? "middle" : "end";
    return svg("text", { x: across(x), y: 127, "text-anchor": anchor }, text);
  });
  const curves = lines.map(({ colour, x, y }) => {
    const points = x.flatMap((at, k) =>
      Number.isFinite(y[k]) ? [across(at), up(y[k])] : [],
    );
    return svg("polyline", { points: points.join(" "), stroke: colour });
  });
  return svg(
    "svg",
    {
      class: "chart",
      viewBox: "0 0 350 132",
      role: "img",
      "aria-label": label,
    },
    ...levels,
    ...labels,
    mark !== undefined &&
      svg("path", { class: "mark", d: `M${across(mark)} ${top}V${bottom}` }),
    ...curves,
  );
}

/** @param {{ colour: string, name: string }[]} lines */
export function chartKey(lines) {
  const entries = lines.map(({ colour, name }) => {
    const dash = html("span", { class: "dash" });
    dash.style.background = colour;
    return html("span", {}, dash, name);
  });
  return html("div", { class: "key" }, ...entries);
}
