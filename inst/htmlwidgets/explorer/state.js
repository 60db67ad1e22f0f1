// The tree as the reader has pruned it, and what the reader is looking at.

/** @import { Page } from "./types.js" */

export class State {
  /**
   * @param {Page} page
   * @param {() => void} changed Redraws the page.
   */
  constructor(page, changed) {
    this.page = page;
    this.changed = changed;
    const { right } = page.nodes;
    this.parent = right.map(() => -1);
    this.depth = right.map(() => 0);
    /** The last node of each node's branch. */
    this.end = right.map((_, node) => node);
    right.forEach((second, node) => {
      for (const child of second ? [node + 1, second] : []) {
        this.parent[child] = node;
        this.depth[child] = this.depth[node] + 1;
      }
    });
    for (let node = right.length - 1; node >= 0; node--)
      if (right[node]) this.end[node] = this.end[right[node]];

    this.fullSize = (right.length + 1) / 2;
    /** The leaves of the tree chosen on the pruning path. */
    this.size = this.fullSize;
    /** @type {Set<number>} */
    this.snips = new Set();
    /** @type {?number} A stop of the slider, or null for the fit's decision. */
    this.threshold = null;
    /** @type {Set<number>} The nodes whose children are drawn. */
    this.open = new Set();
    this.selected = 0;
    this.tab = "node";
    this.query = "";
    /** @type {number[]} Encoded as in R, with NaN for a missing value. */
    this.row = page.predictors.map(() => NaN);
  }

  /** @param {number} node */
  splitsOnPath(node) {
    const { right, rank } = this.page.nodes;
    return right[node] > 0 && rank[node] < this.size;
  }

  /** @param {number} node */
  splits(node) {
    return this.splitsOnPath(node) && !this.snips.has(node);
  }

  /**
   * The nodes of a branch, in preorder.
   * @param {(node: number) => boolean} descends
   */
  branch(top = 0, descends = (node) => this.splits(node)) {
    const nodes = [];
    for (let at = top; at <= this.end[top]; at++) {
      nodes.push(at);
      if (!descends(at)) at = this.end[at];
    }
    return nodes;
  }

  leaves(top = 0) {
    return this.branch(top).filter((node) => !this.splits(node));
  }

  /**
   * The nodes from the root down to this one.
   * @param {number} node
   */
  path(node) {
    const nodes = [];
    for (let at = node; at >= 0; at = this.parent[at]) nodes.push(at);
    return nodes.reverse();
  }

  /**
   * One condition for each predictor on the path to a node.
   * @param {number} node
   */
  rule(node) {
    const { variable, condition } = this.page.nodes;
    const steps = this.path(node).slice(1);
    const last = new Map(steps.map((at) => [variable[this.parent[at]], at]));
    return [...last.values()].map((at) => condition[at]);
  }

  /** @param {number} node */
  select(node) {
    this.selected = node;
    for (const at of this.path(node).slice(0, -1)) this.open.add(at);
    this.changed();
  }

  /** @param {number} node */
  toggle(node) {
    if (!this.open.delete(node)) this.open.add(node);
    this.select(node);
  }

  /** @param {number} node */
  canSnip(node) {
    return this.page.prunable && this.splitsOnPath(node);
  }

  /**
   * Makes a leaf of a node, or undoes that.
   * @param {number} node
   */
  snip(node) {
    if (this.canSnip(node) && !this.snips.delete(node)) this.snips.add(node);
    this.select(node);
  }

  /** @param {number} size */
  prune(size) {
    this.size = size;
    const leaf = this.path(this.selected).find((node) => !this.splits(node));
    this.select(leaf ?? this.selected);
  }

  /** The R code that gives the tree and the decision as they now stand. */
  call() {
    const { names, classes } = this.page;
    const steps = [names.fit];
    if (this.size < this.fullSize || names.tree !== names.fit)
      steps.push(`prune_tree(leaves = ${this.size}${names.pruning})`);
    // Pruning numbers the nodes afresh.
    const kept = new Set(this.branch());
    const ids = this.branch(0, (node) => this.splitsOnPath(node)).flatMap(
      (node, k) =>
        kept.has(node) && this.snips.has(node) && this.splitsOnPath(node)
          ? [k + 1]
          : [],
    );
    if (ids.length > 0) {
      const nodes = ids.length > 1 ? `c(${ids.join(", ")})` : ids[0];
      steps.push(`prune_tree(nodes = ${nodes}${names.pruning})`);
    }
    if (classes?.decision && this.threshold !== null) {
      const threshold = classes.decision.thresholds[this.threshold];
      steps.push(`set_decision(threshold = ${threshold})`);
    }
    return steps.join(" |>\n  ");
  }
}
