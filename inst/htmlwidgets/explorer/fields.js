// The field for one predictor, and what is typed in it as R would encode it.

import { html } from "./dom.js";

/** @import { Predictor } from "./types.js" */

/**
 * @typedef {object} Field
 * @property {HTMLElement} element
 * @property {() => ?number} read NaN if it is missing, and null if unreadable.
 */

/**
 * @param {string} id
 * @param {Omit<Predictor, "credit">} predictor
 * @returns {Field}
 */
export function predictorField(id, { name, kind, unit, levels }) {
  /** @type {(control: HTMLElement, unit?: ?string) => HTMLElement} */
  const labelled = (control, unit) =>
    html("label", {}, html("span", {}, name, unit && ` (${unit})`), control);

  if (["category", "ordered", "logical"].includes(kind)) {
    const select = html("select", { id }, new Option("(missing)", ""));
    levels.forEach((level, k) => {
      const text = /^$|^\s|\s$/.test(level) ? `"${level}"` : level;
      select.append(new Option(text, String(k + 1)));
    });
    if (kind === "category" || (kind === "logical" && levels.length < 2))
      select.append(new Option("(a new level)", "0"));
    return { element: labelled(select), read: () => readNumber(select.value) };
  }

  const type = { date: "date", time: "datetime-local" }[kind] ?? "text";
  const input = html("input", { id, type, step: "any", autocomplete: "off" });
  if (type === "text") input.placeholder = "missing";
  const clock = kind === "time" ? zoneClock(unit ?? "UTC") : null;
  function read() {
    let x = type === "text" ? readNumber(input.value) : input.valueAsNumber;
    if (input.validity.badInput) x = null;
    input.setAttribute("aria-invalid", String(x === null));
    if (x === null || Number.isNaN(x)) return x;
    if (clock) return zonedSeconds(x, clock);
    return kind === "date" ? x / 864e5 : x;
  }
  const zone = clock?.resolvedOptions().timeZone;
  return { element: labelled(input, zone ?? unit), read };
}

/**
 * A comma is refused, since it may mark either thousands or decimals.
 * @param {string} typed
 */
function readNumber(typed) {
  const text = typed.trim().replace("\u2212", "-");
  if (["", "NA", "NaN"].includes(text)) return NaN;
  const x = Number(text.replace(/^([+-]?)Inf$/, "$1Infinity"));
  return Number.isNaN(x) ? null : x;
}

/**
 * A zone that the browser does not know gives way to UTC, as the label says.
 * @param {string} timeZone
 * @returns {Intl.DateTimeFormat}
 */
function zoneClock(timeZone) {
  try {
    const options = {
      timeZone,
      timeZoneName: /** @type {const} */ ("longOffset"),
    };
    return new Intl.DateTimeFormat("en-US", options);
  } catch {
    return new Intl.DateTimeFormat("en-US", { timeZone: "UTC" });
  }
}

/**
 * The moment at which a zone's clocks show some time, in seconds from 1970.
 * @param {number} shown That time as if it were UTC, in milliseconds.
 * @param {Intl.DateTimeFormat} clock
 */
function zonedSeconds(shown, clock) {
  const offset = (/** @type {number} */ moment) => {
    const found = /GMT([+-])(\d+):(\d+):?(\d*)/.exec(clock.format(moment));
    const [h, m, s] = found?.slice(2).map(Number) ?? [0, 0, 0];
    return (found?.[1] === "-" ? -1e3 : 1e3) * (3600 * h + 60 * m + s);
  };
  return (shown - offset(shown - offset(shown))) / 1e3;
}
