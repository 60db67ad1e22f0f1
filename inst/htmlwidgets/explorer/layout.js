// Places the nodes of a tree: each parent midway above its children, and each
// branch as close to its sibling as their outlines allow.

const NODE_GAP = 12;

/**
 * @param {number[]} drawn The nodes, in preorder.
 * @param {number[]} right Each node's right child.
 * @param {(node: number) => number} width
 * @returns {{ x: Map<number, number>, left: number, right: number }} The
 *   middle of each node, with the root at 0, and the two sides of the tree.
 */
export function placeNodes(drawn, right, width) {
  /** @type {Map<number, number[][]>} How far each level reaches either way. */
  const outlines = new Map();
  /** @type {Map<number, number>} */
  const spread = new Map();
  for (const node of [...drawn].reverse()) {
    const half = width(node) / 2;
    const outline = [[-half], [half]];
    const first = right[node] ? outlines.get(node + 1) : undefined;
    const second = outlines.get(right[node]);
    if (first && second) {
      let apart = 0;
      for (let k = 0; k < first[0].length && k < second[0].length; k++)
        apart = Math.max(apart, (first[1][k] - second[0][k] + NODE_GAP) / 2);
      for (let k = 0; k < first[0].length || k < second[0].length; k++) {
        const [a, b] = [k < first[0].length, k < second[0].length];
        outline[0].push(a ? first[0][k] - apart : second[0][k] + apart);
        outline[1].push(b ? second[1][k] + apart : first[1][k] - apart);
      }
      spread.set(node, apart);
      outlines.delete(node + 1);
      outlines.delete(right[node]);
    }
    outlines.set(node, outline);
  }
  const x = new Map([[0, 0]]);
  for (const node of drawn) {
    const apart = spread.get(node);
    if (apart === undefined) continue;
    const middle = x.get(node) ?? 0;
    x.set(node + 1, middle - apart).set(right[node], middle + apart);
  }
  const [lefts, rights] = outlines.get(0) ?? [[0], [0]];
  return { x, left: Math.min(...lefts), right: Math.max(...rights) };
}
