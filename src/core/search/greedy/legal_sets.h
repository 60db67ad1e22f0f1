// The sets of levels that may be best when the size limits forbid the best cut
// of their ranking.
//
// A split's gain is convex in one child's weight W and summed response S. So
// the best legal set also has the greatest S - m W, for some m. If both
// children could spare their level nearest to m, the set would be the prefix of
// levels with means above m. So one child, filled in ranked order from its own
// end, becomes large enough only with its last level.
//
// Dynamic programming lists such sets. Of the sets that are still too small and
// have the same size, only those on the upper convex hull of (W, S) can lead to
// the best, and the others are dropped. That is exact for `min_samples_leaf` up
// to 256. Beyond that, and for `min_weight_leaf`, near sizes count as the same.
#pragma once

#include <vector>

#include "core/search/settings.h"
#include "core/util/function_ref.h"
#include "core/util/workers.h"

namespace cartreg {

struct LevelSize {
  Index n;
  double weight;
  double key;  // its mean, or whatever else the levels are ranked by
};

// Calls visit(members) with places in `levels`, whose keys ascend.
void each_legal_set(const std::vector<LevelSize>& levels,
                    const Settings& settings, Monitor& monitor,
                    FunctionRef<void(const std::vector<Index>&)> visit);

}  // namespace cartreg
