// The sizes of nodes, when rows have counts.
#pragma once

#include <cmath>
#include <vector>

#include "core/data/sample.h"
#include "core/tree/tree.h"

namespace cartreg {

// Makes each node's `n` count cases, and not the copies of rows that the search
// saw. Leaf fitters read it as copies, so this comes last.
inline void count_cases(Tree& tree, const Sample& sample,
                        const int* leaves = nullptr) {
  if (!sample.has_counts()) return;
  std::vector<double> cases(tree.size());
  for (const Index row : sample.rows()) {
    tree.visit_path(sample.table(), row, leaves,
                    [&](Index node) { cases[node] += sample.cases(row); });
  }
  for (Index i = 0; i < tree.size(); ++i)
    tree.nodes[i].n = static_cast<Index>(std::llround(cases[i]));
}

}  // namespace cartreg
