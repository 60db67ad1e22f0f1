// What a row must satisfy to reach a node.
#pragma once

#include <vector>

#include "tree.h"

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

// The conditions from the root to `node`, merged to one per column, in the
// order in which the columns are first met.
std::vector<Condition> path_conditions(const Tree& tree, Index node);

}  // namespace cartreg
