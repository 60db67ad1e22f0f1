// The short least-squares equation of one node of a greedy tree.
#pragma once

#include <vector>

#include "core/leaf/equations.h"
#include "core/util/linear_algebra.h"

namespace cartreg {

// Adds to sums[k] the sum of a[i] columns[k][i], for each of `count` columns.
void add_dots(const double* a, const double* const* columns, Index count,
              Index n, double* sums);

// A node's regressors, and their values in its rows.
struct Design {
  // Takes those of `features` that are finite in these rows, and steps only if
  // they vary. A missing value counts as its column's element of `fills` or, if
  // there are none, as the mean in these rows.
  Design(const NodeRows& rows, const std::vector<Feature>& features,
         const std::vector<double>& fills);

  Index size() const { return static_cast<Index>(regressors.size()); }

  // The numbers of the regressors that a node tries: all of them or, of more
  // than `kMostTried`, those most correlated with the response in its rows.
  std::vector<Index> worth_trying(const NodeRows& rows, double mean) const;

  std::vector<Regressor> regressors;
  std::vector<Buffer<double>> values;  // by regressor and position
  // The columns that are constant but for rounding. Whole numbers are exact.
  std::vector<Index> rounded;
};

// The cross-products of some regressors and the response, about their means.
struct Moments {
  Moments() = default;
  // Of the design's regressors with the numbers `tried`. `mean` is that of the
  // response.
  Moments(const Design& design, const std::vector<Index>& tried,
          const NodeRows& rows, double mean);

  Index size() const { return static_cast<Index>(regressors.size()); }
  double weight() const { return products.weight(); }
  Index response() const { return size() + 1; }

  // The column of a feature's regressor, or 0 if it has none.
  Index find(const Feature& feature) const;

  // Pools two sets of rows that have the same features.
  void operator+=(Moments other);

  std::vector<Regressor> regressors;  // of the columns from 1
  double centre = 0;                  // of the response
  double n = 0;                       // cases
  CrossProducts products;
};

// The best regressors in turn, of which the first `used` earn a place.
struct Selection {
  explicit Selection(const Moments& moments);

  double loss() const { return ranking.loss(used); }

  ForwardSelection ranking;
  Index used = 0;
  std::vector<double> coefficients;  // the intercept, and then the slopes
};

// A node's equation in some features, and what it leaves unexplained.
struct NodeFit {
  // `mean` is that of the response.
  NodeFit(const NodeRows& rows, double mean,
          const std::vector<Feature>& features);

  // The number in the design of a term's regressor.
  Index regressor(Index term) const {
    return tried[selection.ranking.column(term) - 1];
  }

  Design design;
  std::vector<Index> tried;
  Selection selection;
  Buffer<double> residuals;  // by position
};

}  // namespace cartreg
