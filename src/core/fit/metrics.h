// Accuracy metrics. Values are scaled by powers of two first, so nothing
// overflows unless the result itself does.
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

}  // namespace cartreg
