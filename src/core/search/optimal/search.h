// Branch and bound over the splits of one node.
#pragma once

#include <array>
#include <optional>

#include "core/search/optimal/clock.h"
#include "core/search/optimal/rows.h"

namespace cartreg::optimal {

struct Task {
  const NodeRows& rows;
  const Settings& settings;
  Index depth;     // 2 or 3
  double to_beat;  // the loss of the best tree so far
  double slack;    // losses this close are equal
  double deadline;
  bool reports;  // whether its progress is that of the whole tree
};

struct Found {
  // The splits above the last level, if a better tree was found.
  std::optional<Split> root;
  std::array<std::optional<Split>, 2> below;
  bool finished = false;
};

// Of equally good roots, a finished search gives the one that the greedy search
// would: on the earliest column, at the lowest cut.
Found search(const Task& task, Progress& progress, const Workers& workers);

}  // namespace cartreg::optimal
