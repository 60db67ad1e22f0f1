#include "core/tree/tree.h"

namespace cartreg {

void Tree::link() {
  std::vector<Index> path;
  for (Index i = 0; i < size(); ++i) {
    Node& node = nodes[i];
    path.resize(node.depth);
    node.right = 0;
    node.parent = path.empty() ? 0 : path.back();
    if (i > node.parent + 1) nodes[node.parent].right = i;
    path.push_back(i);
  }
}

Index Tree::branch_end(Index node) const {
  while (!nodes[node].is_leaf()) node = nodes[node].right;
  return node + 1;
}

Bounds Tree::bounds(Index node, const Table& table) const {
  Bounds result;
  for (Index at = 0; at != node;) {
    const Split& split = nodes[at].split;
    const Index right = nodes[at].right;
    result = split.narrow(result, table.columns[split.column].direction,
                          nodes[at + 1].value / 2 + nodes[right].value / 2,
                          node < right);
    at = node < right ? at + 1 : right;
  }
  return result;
}

}  // namespace cartreg
