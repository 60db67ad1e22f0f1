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

}  // namespace cartreg
