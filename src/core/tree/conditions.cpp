#include "core/tree/conditions.h"

#include <algorithm>
#include <iterator>

namespace cartreg {
namespace {

void narrow_levels(Condition& condition, const Split& split, bool negated) {
  const std::vector<int>& a = condition.levels;
  const std::vector<int>& b = split.levels;
  std::vector<int> levels;
  const auto out = std::back_inserter(levels);
  if (condition.negated && negated) {
    std::set_union(a.begin(), a.end(), b.begin(), b.end(), out);
  } else if (condition.negated) {
    std::set_difference(b.begin(), b.end(), a.begin(), a.end(), out);
  } else if (negated) {
    std::set_difference(a.begin(), a.end(), b.begin(), b.end(), out);
  } else {
    std::set_intersection(a.begin(), a.end(), b.begin(), b.end(), out);
  }
  condition.levels = std::move(levels);
  condition.negated = condition.negated && negated;
}

void narrow(Condition& condition, const Split& split, bool left) {
  condition.column = split.column;
  condition.missing = condition.missing && split.missing_left == left;
  if (!split.levels.empty()) {
    narrow_levels(condition, split, split.levels_left != left);
  } else if (split.threshold == kInfinity) {
    condition.observed = condition.observed && left;
  } else if (left) {
    if (!(condition.upper <= split.threshold))
      condition.upper = split.threshold;
  } else if (!(condition.lower >= split.threshold)) {
    condition.lower = split.threshold;
  }
}

}  // namespace

Condition side_condition(const Split& split, bool left) {
  Condition condition;
  narrow(condition, split, left);
  return condition;
}

const std::vector<Condition>& PathConditions::to(Index node) {
  std::size_t shared = tree_.nodes[node].depth;
  const std::size_t known = path_.size();
  path_.resize(shared + 1);
  for (; shared >= known || path_[shared].node != node; --shared) {
    path_[shared].node = node;
    node = tree_.nodes[node].parent;
  }
  for (std::size_t depth = shared + 1; depth < path_.size(); ++depth) {
    const Prefix& above = path_[depth - 1];
    const Split& split = tree_.nodes[above.node].split;
    std::vector<Condition>& conditions = path_[depth].conditions =
        above.conditions;
    const auto found = std::find_if(
        conditions.begin(), conditions.end(),
        [&](const Condition& c) { return c.column == split.column; });
    narrow(found == conditions.end() ? conditions.emplace_back() : *found,
           split, path_[depth].node == above.node + 1);
  }
  return path_.back().conditions;
}

}  // namespace cartreg
