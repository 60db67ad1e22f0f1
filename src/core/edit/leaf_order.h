// Which leaves a monotone constraint orders.
#pragma once

#include <vector>

#include "core/edit/closure.h"
#include "core/tree/tree.h"

namespace cartreg {

// An edge for each two leaves that a row passes between as one constrained
// column changes, from the one that may not predict more. The row may have
// missing values and unseen levels elsewhere. `directions` are by column.
std::vector<Edge> leaf_order(const Tree& tree,
                             const std::vector<int>& directions,
                             Monitor& monitor);

}  // namespace cartreg
