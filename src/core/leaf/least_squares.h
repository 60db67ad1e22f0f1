// Short least-squares equations, by forward selection on cross-products.
#pragma once

#include <vector>

#include "core/leaf/design.h"
#include "core/util/arma.h"

namespace cartreg {

// The means and centred cross-products of some regressors and, last, the
// response.
// NOLINTNEXTLINE(bugprone-exception-escape): an Armadillo move may allocate.
struct Moments {
  std::vector<Regressor> regressors;
  double n = 0;
  double weight = 0;
  arma::vec mean;
  arma::mat cross;

  Moments() = default;
  // Of the design's regressors with the numbers `tried`.
  Moments(const Design& design, const std::vector<Index>& tried,
          const NodeRows& rows);

  Index size() const { return static_cast<Index>(regressors.size()); }

  // The number of a feature's regressor, or size() if it has none.
  Index find(const Feature& feature) const;

  // Measures regressor k from another centre and in another unit.
  void rescale(Index k, const Regressor& to);

  // Pools two sets of rows that have the same features.
  void operator+=(Moments other);
};

// NOLINTNEXTLINE(bugprone-exception-escape): an Armadillo move may allocate.
struct Selection {
  std::vector<Index> ranked;  // the best regressors, in the order found
  std::vector<double> drops;  // the loss that each of them removes in turn
  Index used = 0;             // how many of them earn a place
  arma::vec slopes;           // by regressor, and 0 for those left out
  double loss = 0;
};

// Adds the regressor that lowers the loss most, for as long as it earns its
// place. One that the others all but determine is passed over.
Selection select_terms(const Moments& moments);

// The numbers of the regressors that a node tries: all of them or, of more than
// `kMostTried`, those most correlated with the response in its rows.
std::vector<Index> regressors_to_try(const Design& design, const NodeRows& rows,
                                     double mean);

}  // namespace cartreg
