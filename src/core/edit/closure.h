// The heaviest closed set of a graph, as a minimum cut (Picard, 1976).
#pragma once

#include <vector>

#include "core/data/table.h"
#include "core/util/workers.h"

namespace cartreg {

struct Edge {
  Index from;
  Index to;
};

// Of the sets that hold the `to` of every edge whose `from` they hold, the
// smallest with the greatest sum of `weights`.
std::vector<bool> heaviest_closure(const std::vector<double>& weights,
                                   const std::vector<Edge>& edges,
                                   Monitor& monitor);

}  // namespace cartreg
