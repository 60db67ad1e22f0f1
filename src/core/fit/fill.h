// The one step that turns a grown tree into a fit, whichever search grew it and
// wherever its rows are: find the pruning path, choose the size, fit the
// leaves, prune, and return to the user's units.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/fit/cross_validate.h"
#include "core/leaf/leaf_model.h"
#include "core/search/search.h"

namespace cartreg {

// Gains, like penalties and the path's errors, end as shares of `unit`.
struct Fit : Grown {
  double unit = 1;  // the loss of a root that predicts one value
  std::vector<double> cps = {};
  std::vector<double> leaves = {};
  std::vector<double> errors = {};
  std::optional<Validated> validated = {};
  double shrink = 0;
  std::vector<bool> has_missing = {};  // by column
};

struct FillSteps {
  const LeafFitter& leaves;
  // Sets each node's loss, once the leaves predict something new.
  std::function<void(Tree&)> measure;
  double cp = 0;
  double shrink = 0;  // in working units, unless `validate` chooses another
  // If given, it sees the grown tree with its `unit` and `cps`.
  std::function<Validated(const Fit&)> validate = {};
};

Fit fill_in(Grown grown, const FillSteps& steps, const Units& units,
            const LossFunction& loss, Monitor& monitor);

}  // namespace cartreg
