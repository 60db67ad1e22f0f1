#include "core/tree/tree.h"

#include <array>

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

void Tree::scores(Index node, const Table& table, Index row,
                  double* sums) const {
  const Index count = score_count();
  std::fill_n(sums, count, 0.0);
  for (;; node = nodes[node].parent) {
    const Equation& own = equations[node];
    for (Index k = 0; k < count; ++k) sums[k] += own.intercept_of(k);
    for (const Equation::Term& term : own.terms) {
      sums[term.score] +=
          term.slope * term.centred(table.columns[term.column].values[row]);
    }
    if (node == 0) break;
  }
  const Bounds limits{equations[0].lower, equations[0].upper};
  for (Index k = 0; k < count; ++k) sums[k] = limits.clip(sums[k]);
}

void Tree::probabilities(Index node, const Table& table, Index row,
                         double* result) const {
  if (!has_link()) {
    std::copy_n(shares_of(node), classes, result);
    return;
  }
  // The logit is the second class's score, where the first one's is 0.
  result[0] = 0;
  scores(node, table, row, result + classes - score_count());
  double total = 0;
  for (Index k = 0; k < classes; ++k) total += result[k] = std::exp(result[k]);
  for (Index k = 0; k < classes; ++k) result[k] /= total;
}

double Tree::through_link(Index node, const Table& table, Index row) const {
  double result = 0;
  if (classes > 0) {
    std::array<double, kMostClasses> each;
    probabilities(node, table, row, each.data());
    for (Index k = 1; k < classes; ++k) result += k * each[k];
    return result;
  }
  scores(node, table, row, &result);
  const Equation& root = equations[0];
  return (root.link == Link::kLog ? std::exp(result) : result) * root.unit;
}

}  // namespace cartreg
