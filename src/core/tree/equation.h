// The linear model of one node.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/data/table.h"

namespace cartreg {

// A column's value or, with `levels`, a step: 1 for those codes and else 0.
struct Feature {
  Index column;
  std::vector<int> levels;  // ascending

  bool is_step() const { return !levels.empty(); }
  double of(double x) const {
    if (levels.empty()) return x;
    return !std::isnan(x) && std::binary_search(levels.begin(), levels.end(), x)
               ? 1
               : 0;
  }
  bool operator==(const Feature& other) const {
    return column == other.column && levels == other.levels;
  }
};

struct Equation {
  struct Term : Feature {
    double slope;
    double fill;  // stands in for a missing value
    double gain;  // its part of the loss that the equation removes
  };

  double intercept = 0;
  std::vector<Term> terms;
  double lower = -kInfinity;
  double upper = kInfinity;
  // Takes the sum to the units of the limits. The intercept and slopes stay in
  // the user's, since a steep slope would overflow in working units.
  double unit = 1;

  // The sum, held within its limits; `otherwise` if infinite terms cancel.
  double evaluate(const Table& table, Index row, double otherwise) const {
    double sum = intercept;
    for (const Term& term : terms) {
      const double x = term.of(table.columns[term.column].values[row]);
      sum += term.slope * (std::isnan(x) ? term.fill : x);
    }
    if (std::isnan(sum)) return otherwise;
    return std::min(std::max(sum * unit, lower), upper);
  }

  // Changes the units of its result, and of its terms' gains.
  void divide(double response, double loss) {
    unit /= response;
    lower /= response;
    upper /= response;
    for (Term& term : terms) term.gain /= loss;
  }
};

}  // namespace cartreg
