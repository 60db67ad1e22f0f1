// Draws one node, or the line that leads to it, in the manner of plot().

import { svg } from "./dom.js";
import { countText, numberText } from "./format.js";
import { nodeText } from "./predict.js";

/** @import { State } from "./state.js" */

const FONTS = {
  value: "600 15px system-ui, sans-serif",
  name: "600 13px system-ui, sans-serif",
  branch: "13px system-ui, sans-serif",
  small: "11.5px system-ui, sans-serif",
};

/**
 * @param {string} text
 * @param {number} most
 */
function shorten(text, most) {
  const letters = text.length > most ? [...text] : [];
  if (letters.length <= most) return text;
  const head = letters.slice(0, Math.ceil(most * 0.55)).join("");
  return `${head}\u2026${letters.slice(1 - Math.floor(most * 0.45)).join("")}`;
}

/**
 * Near-black or white, whichever is easier to read on a colour.
 * @param {string} fill
 */
function inkOn(fill) {
  const [r, g, b] = [1, 3, 5].map(
    (at) => (parseInt(fill.slice(at, at + 2), 16) / 255) ** 2.2,
  );
  return 0.2126 * r + 0.7152 * g + 0.0722 * b > 0.2 ? "#1a1a1a" : "#fff";
}

export class Painter {
  /** @param {State} state */
  constructor(state) {
    this.state = state;
    const { classes, equations, guided } = state.page;
    this.terms = state.parent.map(() => 0);
    for (const node of (guided ?? equations)?.terms.node ?? [])
      this.terms[node]++;
    this.lines = 1 + Number(!!classes) + Number(!!(guided ?? equations));
    this.boxHeight = 27 + 14 * this.lines + (classes ? 5 : 0);
    const wraps = state.page.nodes.branch.some((text) => text.includes("\n"));
    /** The room above a box, for the label of its branch. */
    this.headHeight = wraps ? 45 : 31;
    this.levelHeight = this.boxHeight + this.headHeight + 33;
    this.pen = document.createElement("canvas").getContext("2d");
    /** @type {Record<string, Map<string, number>>} By font. */
    this.letters = {};
    /** @type {{ stage: number, text: string, parts: ReturnType<Painter["compose"]> }[]} */
    this.described = new Array(state.parent.length);
  }

  /**
   * Adds up the widths of letters, which is far quicker than measuring the
   * words of a large tree.
   * @param {string} text
   * @param {keyof FONTS} font
   */
  measure(text, font) {
    const widths = (this.letters[font] ??= new Map());
    let total = 0;
    for (const letter of text) {
      let width = widths.get(letter);
      if (width === undefined && this.pen) {
        this.pen.font = FONTS[font];
        width = this.pen.measureText(letter).width;
        widths.set(letter, width);
      }
      total += width ?? 8;
    }
    return total;
  }

  /**
   * The words of a node, and the widths of its parts.
   * @param {number} node
   */
  describe(node) {
    const { state } = this;
    const stage = Number(state.splitsOnPath(node)) + Number(state.splits(node));
    const text = nodeText(state, node);
    const known = this.described[node];
    if (known?.stage === stage && known.text === text) return known.parts;
    const parts = this.compose(node);
    this.described[node] = { stage, text, parts };
    return parts;
  }

  /** @param {number} node */
  compose(node) {
    const { state } = this;
    const { nodes, predictors, classes, guided, sets } = state.page;
    const splits = state.splits(node);
    const value = shorten(nodeText(state, node), 20);
    const details = [`n = ${numberText(sets[0].n[node], 1)}`];
    if (classes) details.unshift(shorten(classes.text[node], 26));
    if (this.terms[node] > 0 && (guided || !splits)) {
      const shared = guided && node === 0 ? "shared " : "";
      details.push(countText(this.terms[node], `${shared}term`));
    }
    const [first, ...rest] = nodes.branch[node].split("\n");
    const branch = [first, rest.join(" ")]
      .filter(Boolean)
      .map((x) => shorten(x, 30));
    let foot = state.splitsOnPath(node) ? "snipped" : "";
    if (splits) foot = shorten(predictors[nodes.variable[node]].name, 20);
    const texts = details.map((text) => this.measure(text, "small"));
    const box = Math.max(this.measure(value, "value"), ...texts, 34) + 16;
    const pill = foot ? this.measure(foot, "name") + (splits ? 31 : 18) : 0;
    const labels = branch.map((text) => this.measure(text, "branch"));
    const width = Math.max(box, pill, ...labels);
    return { value, details, branch, foot, box, pill, width };
  }

  /**
   * The line from a node's parent, which is wider for more rows.
   * @param {number} node
   * @param {number} from The middle of the parent.
   * @param {number} to The middle of the node.
   * @param {boolean} lit
   */
  edge(node, from, to, lit) {
    const { n } = this.state.page.sets[0];
    const top = this.state.depth[node] * this.levelHeight;
    const y = top - this.headHeight;
    const bend = Math.sign(to - from) * 7;
    return svg("path", {
      class: lit ? "edge lit" : "edge",
      d: `M${from} ${y - 9}V${y}H${to - bend}Q${to} ${y} ${to} ${y + 7}V${top}`,
      "stroke-width": (lit ? 2.5 : 1) + (3 * n[node]) / n[0],
    });
  }

  /**
   * @param {number} node
   * @param {number} x
   * @param {{ open: boolean, marks: string, words: boolean }} look
   */
  node(node, x, { open, marks, words }) {
    const { state, boxHeight } = this;
    const { nodes, classes } = state.page;
    const { value, details, branch, foot, box, pill } = this.describe(node);
    const splits = state.splits(node);
    const fill = nodes.fill[node];
    const group = svg(
      "g",
      {
        id: `node-${node + 1}`,
        class: `node ${marks} ${foot && !splits ? "snipped" : ""}`,
        transform: `translate(${x} ${state.depth[node] * this.levelHeight})`,
        "data-node": node,
        role: "treeitem",
        "aria-level": state.depth[node] + 1,
        "aria-selected": String(node === state.selected),
        "aria-expanded": splits ? String(open) : undefined,
      },
      svg("rect", {
        class: "box",
        x: -box / 2,
        width: box,
        height: boxHeight,
        rx: 7,
        fill,
      }),
    );
    if (!words) return group;

    /** @type {(font: keyof FONTS, y: number, text: string, ink?: string) => Element} */
    const write = (font, y, text, ink = "#1a1a1a") =>
      svg("text", { class: font, y, fill: ink }, text);
    const ink = inkOn(fill);
    const facts = [nodes.condition[node], nodeText(state, node), ...details];
    group.append(
      svg("title", {}, [`Node ${node + 1}`, ...facts].join("\n")),
      // The line gives way to the label.
      svg("rect", {
        class: "gap",
        x: -4,
        y: -7 - 14 * branch.length,
        width: 8,
        height: branch.length && 14 * branch.length + 3,
        fill: "#fff",
      }),
      ...branch.map((text, k) =>
        write("branch", 14 * (k + 1 - branch.length) - 9, text),
      ),
      write("value", 19, value, ink),
      ...details.map((text, k) => write("small", 34 + 14 * k, text, ink)),
    );
    let left = 6 - box / 2;
    classes?.shares.forEach((column, k) => {
      const width = (box - 12) * column[node];
      const place = { x: left, y: boxHeight - 9, width, height: 4 };
      if (width > 0.2)
        group.append(svg("rect", { ...place, fill: classes.colours[k] }));
      left += width;
    });
    if (foot) {
      const arrow = open ? "\u25be" : "\u25b8";
      const place = { x: -pill / 2, y: boxHeight + 3, width: pill, height: 22 };
      group.append(
        svg(
          "g",
          { class: open || !splits ? "pill" : "pill closed" },
          svg("rect", { ...place, rx: 11 }),
          write("name", boxHeight + 18.5, splits ? `${foot} ${arrow}` : foot),
        ),
      );
    }
    return group;
  }
}
