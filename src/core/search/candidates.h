// Lists the splits that the scan weighs at a node, for teaching.
#pragma once

#include <vector>

#include "core/loss/loss.h"
#include "core/tree/tree.h"
#include "core/util/workers.h"

namespace cartreg {

struct CandidateSplit {
  Split split;
  double left_loss;  // in the user's units
  double right_loss;
};

// The legal splits of all the sample's rows, by column and then by cut.
// `bounds` are the node's under monotone constraints, in the user's units.
std::vector<CandidateSplit> candidate_splits(const Sample& sample,
                                             const Settings& settings,
                                             Bounds bounds,
                                             const Workers& workers);

}  // namespace cartreg
