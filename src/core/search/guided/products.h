// Least squares by forward selection, from sums of products.
#pragma once

#include <array>
#include <vector>

#include "core/search/guided/lesson.h"

namespace cartreg {

inline constexpr Index kMostInputs = 32;

// Some inputs' values in some rows. A row is 1, the inputs, and the response.
class InputRows {
 public:
  InputRows() = default;
  InputRows(const Lesson& lesson, const std::vector<Input>& inputs,
            const Places& places);

  Index length() const { return length_; }
  const double* operator[](Index i) const {
    return values_.data() + std::size_t{i} * length_;
  }
  double* operator[](Index i) {
    return values_.data() + std::size_t{i} * length_;
  }

 private:
  Index length_ = 0;
  Buffer<double> values_;
};

// The weighted sums of the products of every two elements of such rows.
class Products {
 public:
  Products() = default;
  explicit Products(Index length) : length_(length), sums_(start(length)) {}

  void set(const double* row, double weight);
  void add(const double* row, double weight);
  void add(const Products& other);
  void set_difference(const Products& whole, const Products& part);
  // Adds imaginary rows that are spread as `other`, and whose response is 0.
  void add_prior(const Products& other, double weight);

  Index length() const { return length_; }
  double weight() const { return sums_[0]; }
  double at(Index a, Index b) const {
    return a < b ? sums_[start(b) + a] : sums_[start(a) + b];
  }

 private:
  // Lines of the lower triangle are padded to even lengths, to be added in
  // pairs.
  static constexpr Index start(Index line) {
    return (line + 1) * (line + 1) / 2;
  }

  Index length_ = 0;
  std::vector<double> sums_;
};

// Terms in the order that they were chosen, after the intercept.
class Ladder {
 public:
  Ladder() = default;
  // Stops at `most` terms, or at one that gains no more than `charge`.
  Ladder(const Products& products, double charge, Index most);

  Index size() const { return size_; }
  // A term's element of a row.
  Index element(Index term) const { return elements_[term + 1]; }
  double loss(Index terms) const { return losses_[terms]; }

  // The number of terms for which `cost()` is least.
  Index best(double charge) const;
  double cost(double charge) const {
    const Index terms = best(charge);
    return loss(terms) + charge * terms;
  }

  // The intercept, and then the slopes of the first `terms`.
  std::vector<double> solve(const Products& products, Index terms) const;

 private:
  Index size_ = 0;
  std::array<Index, kMostInputs + 1> elements_;
  std::array<double, kMostInputs + 1> losses_;
};

// Of too many inputs for `Products`, the `count` that forward selection takes
// first in these rows.
std::vector<Input> screen(const Lesson& lesson,
                          const std::vector<Input>& inputs,
                          const Places& places, Index count, Monitor& monitor);

}  // namespace cartreg
