// A node's regressors, and their values in its rows.
#pragma once

#include <vector>

#include "core/leaf/features.h"

namespace cartreg {

// A feature, centred and scaled to lie in [-1, 1] in one node.
struct Regressor {
  Feature feature;
  double centre;
  double unit;
};

// The weighted mean of a column's finite values, or NaN if it has none.
double finite_mean(const NodeRows& rows, Index column);

struct Design {
  // Takes those of `features` that are finite in these rows, and steps only if
  // they vary. A missing value
  // counts as its column's element of `fills` or, if there are none, as the
  // mean in these rows.
  Design(const NodeRows& rows, const std::vector<Feature>& features,
         const std::vector<double>& fills);

  Index size() const { return static_cast<Index>(regressors.size()); }

  std::vector<Regressor> regressors;
  std::vector<Buffer<double>> values;  // by regressor and position
};

// The sum of a[i] b[i].
double dot(const double* a, const double* b, Index n);

}  // namespace cartreg
