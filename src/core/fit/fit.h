// The whole fit: grow, find the pruning path, cross-validate and shrink.
#pragma once

#include <optional>
#include <vector>

#include "core/fit/cross_validate.h"

namespace cartreg {

struct Request {
  Settings settings;
  double cp = 0;
  SizeRule rule = SizeRule::kLargest;
  Folds folds;                      // none, unless something is to be chosen
  std::optional<double> shrink{0};  // empty to have it chosen
  // In seconds, and given only for an optimal search.
  std::optional<double> time_limit;
};

// All in the user's units. Gains, like penalties and the path's errors, are
// shares of the loss of a root that predicts one value.
struct Fit {
  Tree tree;  // not yet pruned
  std::vector<double> cps;
  std::vector<double> leaves;
  std::vector<double> errors;
  std::optional<Validated> validated;
  double shrink = 0;
  bool proven = false;            // no tree within the limits is better
  bool timed_out = false;         // the optimal search for it was cut short
  std::vector<bool> has_missing;  // by column
};

Fit fit(const Sample& sample, const Request& request, const Workers& workers);

}  // namespace cartreg
