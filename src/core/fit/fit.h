// The whole fit: a search grows a tree, and fill.h makes it a model.
#pragma once

#include "core/fit/fill.h"
#include "core/search/greedy/grow.h"

namespace cartreg {

struct Request {
  Settings settings;
  SearchFactory search = greedy_search;
  double cp = 0;
  SizeRule rule = SizeRule::kLargest;
  Folds folds;                      // none, unless something is to be chosen
  std::optional<double> shrink{0};  // empty to have it chosen
};

// The pruned tree, in the user's units. `store` holds the sample's rows.
Fit fit(const Sample& sample, RowStore& store, const Request& request,
        const Workers& workers);

// The same for rows that are known only by their sums. The search is greedy,
// the leaves are constant, and nothing is validated.
Fit fit(RowSource& source, const Units& units, const Request& request,
        const Workers& workers);

}  // namespace cartreg
