// Two such leaves part at a split on that column. Both touch its cut, and their
// conditions on every other column overlap.
#include "core/edit/leaf_order.h"

#include <algorithm>

#include "core/tree/conditions.h"

namespace cartreg {
namespace {

using Conditions = std::vector<Condition>;

bool share_a_level(const Condition& a, const Condition& b) {
  if (a.negated && b.negated) return true;
  const Condition& listed = a.negated ? b : a;
  const Condition& other = a.negated ? a : b;
  return std::any_of(listed.levels.begin(), listed.levels.end(), [&](int code) {
    return std::binary_search(other.levels.begin(), other.levels.end(), code) !=
           other.negated;
  });
}

bool overlap(const Condition& a, const Condition& b) {
  return (a.missing && b.missing) ||
         (a.observed && b.observed && !(a.lower >= b.upper) &&
          !(b.lower >= a.upper) && share_a_level(a, b));
}

// What the conditions ask of one column.
const Condition& on(const Conditions& conditions, Index column) {
  static const Condition kAnything;
  for (const Condition& condition : conditions) {
    if (condition.column == column) return condition;
  }
  return kAnything;
}

// The leaves below `top` that `may_enter(node)` allows at every step.
template <class Test>
std::vector<Index> leaves_below(const Tree& tree, Index top, Test&& may_enter) {
  std::vector<Index> leaves;
  for (std::vector<Index> stack{top}; !stack.empty();) {
    const Index node = stack.back();
    stack.pop_back();
    if (!may_enter(node)) continue;
    if (tree.nodes[node].is_leaf()) {
      leaves.push_back(node);
    } else {
      stack.insert(stack.end(), {tree.nodes[node].right, node + 1});
    }
  }
  return leaves;
}

}  // namespace

std::vector<Edge> leaf_order(const Tree& tree,
                             const std::vector<int>& directions,
                             Monitor& monitor) {
  std::vector<Conditions> boxes;
  boxes.reserve(tree.size());
  PathConditions paths(tree);
  for (Index i = 0; i < tree.size(); ++i) boxes.push_back(paths.to(i));

  std::vector<Edge> edges;
  for (Index i = 0; i < tree.size(); ++i) {
    const Node& node = tree.nodes[i];
    const Split& cut = node.split;
    if (node.is_leaf() || directions[cut.column] == 0 ||
        !(cut.threshold < kInfinity))
      continue;
    const auto touches = [&](Index at, double Condition::*end) {
      const Condition& range = on(boxes[at], cut.column);
      return range.observed && range.*end == cut.threshold;
    };
    const auto below = [&](Index at) { return touches(at, &Condition::upper); };
    for (const Index low : leaves_below(tree, i + 1, below)) {
      monitor.check();
      const auto meets = [&](Index at) {
        const Index j = tree.nodes[tree.nodes[at].parent].split.column;
        return j == cut.column ? touches(at, &Condition::lower)
                               : overlap(on(boxes[low], j), on(boxes[at], j));
      };
      for (const Index high : leaves_below(tree, node.right, meets)) {
        edges.push_back(directions[cut.column] > 0 ? Edge{low, high}
                                                   : Edge{high, low});
      }
    }
  }
  return edges;
}

}  // namespace cartreg
