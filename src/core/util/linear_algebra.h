// Least squares by forward selection, for every equation that the core fits,
// and the dominant eigenvector. Armadillo is slow to compile, so only
// linear_algebra.cpp includes it.
//
// A row of a least-squares problem is 1, the predictors, and then the response.
// Each predictor should be centred near its mean and scaled to about 1.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numeric>
#include <vector>

#include "core/util/workers.h"

namespace cartreg {

// Whether `a` is above `b` by more than rounding could explain. A choice that
// uses this in place of `>` goes to the first of tied candidates, whatever the
// order of the sums, and with or without fused multiply-add.
inline bool clearly_above(double a, double b) {
  return a > b && a - b > 1e-9 * std::min(std::abs(a), std::abs(b));
}

// 0, 1, ..., count - 1.
inline std::vector<unsigned> sequence(std::size_t count) {
  std::vector<unsigned> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

// The positions of the `count` largest values, from the largest down.
std::vector<unsigned> largest(const std::vector<double>& values,
                              std::size_t count);

// The sum of a[i] b[i].
double dot(const double* a, const double* b, std::size_t n);

// A multiple of the eigenvector with the largest eigenvalue, of a covariance
// matrix of `size` rows and columns.
std::vector<double> dominant_eigenvector(std::vector<double> matrix,
                                         std::size_t size);

// The weighted sums of the products of every two columns of some rows.
class CrossProducts {
 public:
  CrossProducts() = default;
  explicit CrossProducts(unsigned columns)
      : columns_(columns), sums_(start(columns)) {}

  unsigned columns() const { return columns_; }
  double weight() const { return sums_[0]; }
  double at(unsigned a, unsigned b) const { return sums_[offset(a, b)]; }
  double& at(unsigned a, unsigned b) { return sums_[offset(a, b)]; }
  // A column's sum of squares about its mean.
  double spread(unsigned a) const {
    return at(a, a) - at(a, 0) / weight() * at(a, 0);
  }

  // These two may read one value past the end of the row.
  void set(const double* row, double weight);
  void add(const double* row, double weight);

  void add(const CrossProducts& other);
  void set_difference(const CrossProducts& whole, const CrossProducts& part);
  // Adds prior observations that are spread as `other`, with a response of 0.
  void add_prior(const CrossProducts& other, double weight);
  // Replaces each value z of a column by scale * z + shift.
  void transform(unsigned column, double scale, double shift);

 private:
  // The lower triangle's rows are padded to even lengths, to be added in pairs.
  static constexpr unsigned start(unsigned a) { return (a + 1) * (a + 1) / 2; }
  static constexpr unsigned offset(unsigned a, unsigned b) {
    return a < b ? start(b) + a : start(a) + b;
  }

  unsigned columns_ = 0;
  std::vector<double> sums_;
};

// Adds predictors to the intercept one at a time, each the one that then lowers
// the loss most.
class ForwardSelection {
 public:
  static constexpr unsigned kMostTerms = 32;

  struct Limits {
    unsigned max_terms = kMostTerms;
    double min_gain = 0;
    // Beside the terms before it, a predictor must keep this share of its sum
    // of squares, and this variance. Products that were found by subtraction
    // need the latter.
    double min_share = 1e-9;
    double min_variance = std::numeric_limits<double>::epsilon();
  };

  ForwardSelection() = default;
  ForwardSelection(const CrossProducts& products, const Limits& limits);
  // For too many predictors to multiply every two. `matrix` holds columns of
  // `rows` values, each times the square root of its row's weight.
  ForwardSelection(const std::vector<double>& matrix, std::size_t rows,
                   const Limits& limits, Monitor& monitor);

  unsigned size() const { return size_; }
  unsigned column(unsigned term) const { return columns_[term + 1]; }
  // The loss with the first `terms` terms.
  double loss(unsigned terms) const { return losses_[terms]; }
  double gain(unsigned term) const { return loss(term) - loss(term + 1); }

  // The number of terms for which the loss plus a penalty for each is least,
  // and that sum.
  unsigned best_size(double penalty) const;
  double cost(double penalty) const {
    const unsigned terms = best_size(penalty);
    return loss(terms) + penalty * terms;
  }

  // The intercept, and then the slopes of the first `terms` terms.
  std::vector<double> solve(const CrossProducts& products,
                            unsigned terms) const;

 private:
  template <class Products>
  void select(const Products& products, const Limits& limits);

  unsigned size_ = 0;
  std::array<unsigned, kMostTerms + 1> columns_{};  // the intercept's is first
  std::array<double, kMostTerms + 1> losses_{};
};

}  // namespace cartreg
