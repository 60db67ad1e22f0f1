// Accuracy metrics and the least-squares line. Values are scaled by powers of
// two first, so nothing overflows unless the result itself does.
#pragma once

#include <cstddef>

namespace cartreg {

struct Metrics {
  double mse;
  double rmse;
  double mae;
  double rsq;  // NaN if the truth is constant
};

// `n` > 0 pairs with finite truth. `weights` are null, or positive and finite.
Metrics metrics(const double* truth, const double* estimate,
                const double* weights, std::size_t n);

struct Line {
  double mean_x;
  double mean_y;
  double slope;  // NaN if x is constant
  double intercept;
};

// `n` > 0 finite points.
Line least_squares_line(const double* x, const double* y, std::size_t n);

}  // namespace cartreg
