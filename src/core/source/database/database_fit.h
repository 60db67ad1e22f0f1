// The whole fit, for rows that are known only by their sums.
#pragma once

#include "core/fit/fit.h"

namespace cartreg {

// The pruned tree, in the user's units and without `has_missing`. The request
// is for a greedy search and constant leaves, with nothing to cross-validate.
Fit fit_from_sums(RowSource& source, const Units& units, const Request& request,
                  const Workers& workers);

}  // namespace cartreg
