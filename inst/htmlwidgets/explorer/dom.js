// Builds elements. Strings only ever become text nodes and attributes.

/**
 * @typedef {Node | string | null | undefined | false} Child
 * @typedef {string | number | boolean | undefined | (() => void)} Attribute
 */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Record<string, Attribute>} attributes A function listens for the
 *   event of that name.
 * @param {Child[]} children
 */
function assemble(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== undefined && value !== false)
      element.setAttribute(name, String(value));
  }
  return refill(element, ...children);
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {...Child} children
 */
export function refill(element, ...children) {
  element.replaceChildren();
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Record<string, Attribute>} attributes
 * @param {...Child} children
 */
export function html(tag, attributes = {}, ...children) {
  return assemble(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} K
 * @param {K} tag
 * @param {Record<string, Attribute>} attributes
 * @param {...Child} children
 */
export function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  return assemble(element, attributes, children);
}

/**
 * @param {string} id By which it gets the focus back when it is built again.
 * @param {string} text
 * @param {() => void} click
 * @param {Record<string, Attribute>} attributes
 */
export function button(id, text, click, attributes = {}) {
  return html("button", { id, type: "button", click, ...attributes }, text);
}

/** @param {Child} text */
export function note(text) {
  return html("p", { class: "note" }, text);
}

/**
 * A table whose first row and first column are headings.
 * @param {string} id
 * @param {Child[]} heads
 * @param {Child[][]} rows
 */
export function table(id, heads, rows) {
  const head = heads.map((text) => html("th", { scope: "col" }, text));
  const body = rows.map(([first, ...rest]) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, first),
      ...rest.map((cell) => html("td", {}, cell)),
    ),
  );
  return html(
    "table",
    { id },
    html("thead", {}, html("tr", {}, ...head)),
    html("tbody", {}, ...body),
  );
}

/**
 * R code, with a button that copies it.
 * @param {string} id
 * @param {string} code
 */
export function copyable(id, code) {
  const text = html("code", { id }, code);
  const copy = button(`copy-${id}`, "Copy", async () => {
    try {
      await navigator.clipboard.writeText(code);
      copy.textContent = "Copied";
    } catch {
      // Viewers and frames may deny the clipboard, but not the reader's keys.
      getSelection()?.selectAllChildren(text);
      copy.textContent = "Selected";
    }
  });
  return html("div", { class: "code" }, text, copy);
}

/**
 * @param {number} from The ends of the bar, as shares of its track.
 * @param {number} to
 * @param {string} [colour]
 */
export function bar(from, to, colour = "var(--accent)") {
  const part = html("span");
  part.style.marginLeft = `${100 * Math.min(from, to)}%`;
  part.style.width = `${100 * Math.abs(to - from)}%`;
  part.style.background = colour;
  return html("span", { class: "bar", "aria-hidden": true }, part);
}
