// What a node's responses add up to. Sums are of residuals from a centre near
// the mean, so a large common offset in the response costs no precision.
#pragma once

#include <cmath>
#include <vector>

#include "core/data/sample.h"
#include "core/util/workers.h"

namespace cartreg {

// The rounding error expected in a sum of n terms, relative to its size.
inline double sum_rounding(Index n) {
  return (8 + 4 * std::sqrt(static_cast<double>(n))) * kEpsilon;
}

struct Totals {
  Index n = 0;
  double weight = 0;
  double lowest = 0;  // of the responses
  double highest = 0;
  double centre = 0;    // their weighted mean, but for rounding
  double sum = 0;       // of w r, where r is a response less the centre
  double squares = 0;   // of w r^2
  double absolute = 0;  // of w |r|
  std::vector<double> classes = {};  // the weight in each, if there are any

  double mean() const {
    return std::clamp(centre + sum / weight, lowest, highest);
  }
  double reach() const { return std::max(highest - centre, centre - lowest); }

  // The most by which rounding keeps two children's sums from cancelling, and
  // the least that their weights add up to.
  double sum_slack() const {
    return std::abs(sum) + sum_rounding(n) * absolute;
  }
  double least_weight() const { return weight * (1 - sum_rounding(n)); }
};

// A `guess` at their mean saves a pass over the rows, if it is right.
Totals totals_of(const NodeRows& rows, double guess = kNaN,
                 const Workers* workers = nullptr);

// Those of `n` rows with this weight in each class.
Totals class_totals(Index n, std::vector<double> classes);

}  // namespace cartreg
