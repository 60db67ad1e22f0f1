// Short least-squares equations, by forward selection on cross-products.
#pragma once

#include <vector>

#include "core/linear/linear_error.h"
#include "core/util/arma.h"

namespace cartreg {

// The means and centred cross-products of the regressors and, last, the
// response.
// NOLINTNEXTLINE(bugprone-exception-escape): an Armadillo move may allocate.
struct Moments {
  double n = 0;
  double weight = 0;
  arma::vec mean;
  arma::mat cross;

  Moments() = default;
  Moments(const std::vector<Regressor>& regressors, const NodeRows& rows);

  // Pools two sets of rows.
  void operator+=(const Moments& other);
};

// NOLINTNEXTLINE(bugprone-exception-escape): an Armadillo move may allocate.
struct Selection {
  std::vector<Index> ranked;  // the best regressors, in the order found
  Index used = 0;             // how many of them earn a place
  arma::vec slopes;           // by regressor, and 0 for those left out
  double loss = 0;
};

// Adds the regressor that lowers the loss most, for as long as it earns its
// place. One that the others all but determine is passed over.
Selection select_terms(const Moments& moments);

}  // namespace cartreg
