// What a row must satisfy to reach a node.
#pragma once

#include <vector>

#include "core/tree/tree.h"

namespace cartreg {

// The values of one column that pass.
struct Condition {
  Index column = 0;
  double lower = kNaN;  // x > lower, unless NaN
  double upper = kNaN;  // x <= upper, unless NaN
  std::vector<int> levels;
  bool negated = true;   // the levels are those that fail
  bool observed = true;  // false if only missing values pass
  bool missing = true;
};

// The condition for taking one side of a split.
Condition side_condition(const Split& split, bool left);

// The conditions from the root to a node, merged to one per column, in the
// order in which the columns are first met. It remembers the last path, so
// nodes asked for in preorder cost one step each, however deep the tree.
class PathConditions {
 public:
  explicit PathConditions(const Tree& tree) : tree_(tree), path_(1) {}

  const std::vector<Condition>& to(Index node);

 private:
  struct Prefix {
    Index node = 0;
    std::vector<Condition> conditions;
  };

  const Tree& tree_;
  std::vector<Prefix> path_;  // by depth
};

}  // namespace cartreg
