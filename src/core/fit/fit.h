// The whole fit, and its three steps: grow (search/grow.h), find the path, and
// fit the leaves.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/fit/cross_validate.h"
#include "core/search/row_source.h"
#include "core/tree/prune.h"

namespace cartreg {

struct Request {
  Settings settings;
  double cp = 0;
  SizeRule rule = SizeRule::kLargest;
  Folds folds;                      // none, unless something is to be chosen
  std::optional<double> shrink{0};  // empty to have it chosen
  // In seconds, and given only for an optimal search.
  std::optional<double> time_limit;
  // Given only for a search that makes each tree afresh from rows in memory.
  std::function<Tree(const Sample&, const Rows&, const Settings&,
                     const Workers&)>
      search;
};

// Gains, like penalties and the path's errors, end as shares of `unit`.
struct Fit {
  Tree tree;
  double unit = 1;  // the loss of a root that predicts one value
  std::vector<double> cps;
  std::vector<double> leaves;
  std::vector<double> errors;
  std::optional<Validated> validated;
  double shrink = 0;
  bool proven = false;            // no tree within the limits is better
  bool timed_out = false;         // the optimal search for it was cut short
  std::vector<bool> has_missing;  // by column
  Rows by_leaf;                   // the sample's rows, if growing left them so
};

// The pruned tree, in the user's units. `store` holds the sample's rows.
Fit fit(const Sample& sample, RowStore& store, const Request& request,
        const Workers& workers);

// Sets the tree's gains and penalties, and the path's `cps` down to `cp`.
Path find_path(Fit& fit, const LeafFitter& leaves, double cp);

// Fits the leaves at `fit.shrink`, and recounts each node's loss on the sample.
void fit_leaves(Fit& fit, const LeafFitter& leaves, const Sample& sample,
                const Criterion& criterion, const Workers& workers);

// Measures the path, prunes to the chosen size and takes the user's units.
void conclude(Fit& fit, const Path& path, const Units& units, double degree);

}  // namespace cartreg
