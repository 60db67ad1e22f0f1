// Numbers for people, written as R writes them whatever the locale.

import { html } from "./dom.js";

const WHOLE = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/**
 * Rounds to some significant digits, keeping all of the whole part.
 * @param {number} x
 */
export function numberText(x, digits = 4) {
  if (Number.isNaN(x)) return "\u2013";
  const size = Math.abs(x);
  if (size >= 10 ** (digits - 1) && size < 1e15) return WHOLE.format(x);
  const rounded = Number(x.toPrecision(digits));
  return size < 1e15 ? String(rounded) : rounded.toExponential();
}

/**
 * A percentage, which is 0% or 100% only if that is exact.
 * @param {number} share
 */
export function percentText(share) {
  if (!Number.isFinite(share)) return "\u2013";
  if (share > 0.9995 && share < 1 - 1e-12) return ">99.9%";
  if (share > 1e-12 && share < 0.0005) return "<0.1%";
  return `${(100 * share).toFixed(1)}%`.replace("-0.0", "0.0");
}

/**
 * @param {number} n
 * @param {string} one
 */
export function countText(n, one, many = `${one}s`) {
  return `${WHOLE.format(n)} ${n === 1 ? one : many}`;
}

/**
 * A rounded number that keeps its exact value.
 * @param {number} value
 */
export function figure(value, text = numberText(value)) {
  return html("data", { value }, text);
}

/**
 * @param {number} x
 * @param {number} lower
 * @param {number} upper
 */
export function clamp(x, lower, upper) {
  return Math.min(Math.max(x, lower), upper);
}
