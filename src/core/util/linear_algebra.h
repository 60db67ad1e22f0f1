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

  // Adds `rows` rows that are 0 but in the ascending `columns`. `values` holds
  // each of those in turn, times the square roots of the rows' weights.
  void add(const std::vector<unsigned>& columns, const double* values,
           std::size_t rows);

  void add(const CrossProducts& other);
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

  unsigned size() const { return size_; }
  unsigned column(unsigned term) const { return columns_[term + 1]; }
  // The loss with the first `terms` terms.
  double loss(unsigned terms) const { return losses_[terms]; }
  double gain(unsigned term) const { return loss(term) - loss(term + 1); }

  // The intercept, and then the slopes of the first `terms` terms.
  std::vector<double> solve(const CrossProducts& products,
                            unsigned terms) const;

 private:
  unsigned size_ = 0;
  std::array<unsigned, kMostTerms + 1> columns_{};  // the intercept's is first
  std::array<double, kMostTerms + 1> losses_{};
};

// A fit whose predictors come and go one at a time, by the sweep operator. The
// columns after the predictors are responses, and gains are for the first.
class Stepwise {
 public:
  // Starts with no predictor, not even the intercept.
  Stepwise(const CrossProducts& products, unsigned predictors);

  bool has(unsigned a) const { return at(a, a) < 0; }
  void toggle(unsigned a);

  // Whether those in the fit leave enough of another predictor to add it.
  bool is_independent(unsigned a) const {
    return at(a, a) > 1e-6 * squares_[a];
  }
  // Of a predictor in the fit. For another, it has the sign that it would get.
  double coefficient(unsigned a, unsigned response) const {
    return at(a, squares_.size() + response);
  }
  // What some predictors, all in the fit or all out, remove from the loss.
  double gain(const std::vector<unsigned>& some) const;

 private:
  double at(std::size_t a, std::size_t b) const {
    return swept_[a * stride_ + b];
  }

  std::size_t stride_;
  std::vector<double> squares_;  // of each predictor
  std::vector<double> swept_;    // a row for each predictor
};

}  // namespace cartreg
