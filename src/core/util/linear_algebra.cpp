#include "core/util/linear_algebra.h"

#include <cstring>

#include "core/util/pair.h"

// Without LAPACK, BLAS and OpenMP, Armadillo needs no Fortran library to link,
// and is safe inside our own threads. Its loops then take one value at a time,
// so the innermost ones here work on pairs instead.
#define ARMA_DONT_USE_WRAPPER
#define ARMA_DONT_USE_LAPACK
#define ARMA_DONT_USE_BLAS
#define ARMA_DONT_USE_ARPACK
#define ARMA_DONT_USE_SUPERLU
#define ARMA_DONT_USE_OPENMP
#define ARMA_DONT_PRINT_EXCEPTIONS
#define ARMA_NO_DEBUG
#define ARMA_WARN_LEVEL 0
#include <armadillo>

namespace cartreg {
namespace {

void store(double* place, Pair pair) { std::memcpy(place, &pair, sizeof pair); }

// The Cholesky factor of some cross-products, one pivot after another.
class Cholesky {
 public:
  Cholesky(const CrossProducts& products, unsigned most_pivots)
      : response(products.columns() - 1),
        products_(products),
        work_(response + 2 - response % 2, most_pivots + 2, arma::fill::none) {
    for (unsigned a = 0; a <= response; ++a) {
      work_.at(a, 0) = products.at(a, a);
      work_.at(a, 1) = products.at(a, response);
    }
  }

  // A column's sum of squares, and its product with the response, once the
  // pivots so far are swept out.
  double squares(unsigned a) const { return work_.at(a, 0); }
  double with_response(unsigned a) const { return work_.at(a, 1); }
  double factor(unsigned a, unsigned step) const {
    return work_.at(a, step + 2);
  }

  void sweep(unsigned pivot) {
    const arma::uword length = work_.n_rows;
    double* next = work_.colptr(steps_ + 2);
    next[length - 1] = 0;  // any padding
    for (unsigned a = 0; a <= response; ++a) next[a] = products_.at(a, pivot);
    for (unsigned step = 0; step < steps_; ++step) {
      const double* earlier = work_.colptr(step + 2);
      const double shared = earlier[pivot];
      for (unsigned a = 0; a < length; a += 2)
        store(next + a, load_pair(next + a) - shared * load_pair(earlier + a));
    }
    const double scale = 1 / std::sqrt(squares(pivot));
    const double explained = next[response] * scale;
    double* diagonal = work_.colptr(0);
    double* last = work_.colptr(1);
    for (unsigned a = 0; a <= response; ++a) {
      next[a] *= scale;
      diagonal[a] -= next[a] * next[a];
      last[a] -= next[a] * explained;
    }
    diagonal[pivot] = 0;
    ++steps_;
  }

  const unsigned response;  // its column

 private:
  const CrossProducts& products_;
  arma::mat work_;
  unsigned steps_ = 0;
};

}  // namespace

std::vector<unsigned> largest(const std::vector<double>& values,
                              std::size_t count) {
  std::vector<unsigned> order;
  for (unsigned k = 0; k < values.size(); ++k) {
    auto place = order.end();
    while (place != order.begin() &&
           clearly_above(values[k], values[place[-1]]))
      --place;
    order.insert(place, k);
    if (order.size() > count) order.pop_back();
  }
  return order;
}

double dot(const double* a, const double* b, std::size_t n) {
  // Four sums, so that no addition waits for the one before.
  Pair sums[4] = {};
  std::size_t i = 0;
  for (; i + 8 <= n; i += 8) {
#pragma GCC unroll 4
    for (std::size_t k = 0; k < 4; ++k)
      sums[k] += load_pair(a + i + 2 * k) * load_pair(b + i + 2 * k);
  }
  double sum = both((sums[0] + sums[1]) + (sums[2] + sums[3]));
  for (; i < n; ++i) sum += a[i] * b[i];
  return sum;
}

// In a high power of the matrix, each column is a multiple of that eigenvector.
// Squaring reaches a power that parts eigenvalues within 1% of each other.
std::vector<double> dominant_eigenvector(std::vector<double> matrix,
                                         std::size_t size) {
  arma::mat power(matrix.data(), size, size);
  for (int round = 0; round < 12 && arma::trace(power) > 0; ++round) {
    power /= arma::trace(power);
    power = power * power;
  }
  // The longest column is the most precise. Rounding must not decide a tie.
  std::size_t longest = 0;
  for (std::size_t i = 1; i < size; ++i) {
    if (power.at(i, i) > power.at(longest, longest) * (1 + 0x1p-20))
      longest = i;
  }
  return {power.begin_col(longest), power.end_col(longest)};
}

// Two columns by four at a time, so that each value loaded is used often.
void CrossProducts::add(const std::vector<unsigned>& columns,
                        const double* values, std::size_t rows) {
  const std::size_t size = columns.size();
  const auto column = [&](std::size_t a) {
    return values + std::min(a, size - 1) * rows;
  };
  for (std::size_t a = 0; a < size; a += 2) {
    for (std::size_t b = 0; b <= a; b += 4) {
      const std::array across{column(a), column(a + 1)};
      const std::array down{column(b), column(b + 1), column(b + 2),
                            column(b + 3)};
      Pair sums[8] = {};
      for (std::size_t i = 0; i + 1 < rows; i += 2) {
#pragma GCC unroll 8
        for (std::size_t k = 0; k < 8; ++k)
          sums[k] += load_pair(across[k / 4] + i) * load_pair(down[k % 4] + i);
      }
#pragma GCC unroll 8
      for (std::size_t k = 0; k < 8; ++k) {
        if (a + k / 4 >= size || b + k % 4 > a + k / 4) continue;
        if (rows % 2 == 1)
          sums[k][0] += across[k / 4][rows - 1] * down[k % 4][rows - 1];
        sums_[start(columns[a + k / 4]) + columns[b + k % 4]] += both(sums[k]);
      }
    }
  }
}

void CrossProducts::add(const CrossProducts& other) {
  double* sum = sums_.data();
  const double* more = other.sums_.data();
  const std::size_t size = sums_.size();
#pragma GCC unroll 4
  for (std::size_t k = 0; k < size; k += 2)
    store(sum + k, load_pair(sum + k) + load_pair(more + k));
}

void CrossProducts::transform(unsigned column, double scale, double shift) {
  const double mixed = scale * at(column, column) + shift * at(column, 0);
  for (unsigned b = 0; b < columns_; ++b)
    at(column, b) = scale * at(column, b) + shift * at(0, b);
  at(column, column) = scale * mixed + shift * at(column, 0);
}

ForwardSelection::ForwardSelection(const CrossProducts& products,
                                   const Limits& limits) {
  const double weight = products.at(0, 0);
  if (!(weight > 0)) return;
  Cholesky cholesky(products, limits.max_terms + 1);
  arma::vec least(cholesky.response, arma::fill::none);
  for (unsigned a = 1; a < cholesky.response; ++a) {
    least[a] = limits.min_share * cholesky.squares(a) +
               limits.min_variance * weight + 1e-200;
  }
  for (;; ++size_) {
    cholesky.sweep(columns_[size_]);
    losses_[size_] = std::max(cholesky.squares(cholesky.response), 0.0);
    if (size_ == limits.max_terms) return;
    unsigned best = 0;
    double most = limits.min_gain;
    for (unsigned a = 1; a < cholesky.response; ++a) {
      const double rest = cholesky.squares(a);
      const double square =
          cholesky.with_response(a) * cholesky.with_response(a);
      if (rest > least[a] && clearly_above(square, most * rest)) {
        most = square / rest;
        best = a;
      }
    }
    if (best == 0) return;
    columns_[size_ + 1] = best;
  }
}

std::vector<double> ForwardSelection::solve(const CrossProducts& products,
                                            unsigned terms) const {
  std::vector<double> solution(terms + 1);
  if (!(products.weight() > 0)) return solution;
  Cholesky cholesky(products, terms + 1);
  for (unsigned t = 0; t <= terms; ++t) cholesky.sweep(columns_[t]);
  for (unsigned t = terms + 1; t-- > 0;) {
    double sum = cholesky.factor(cholesky.response, t);
    for (unsigned later = t + 1; later <= terms; ++later)
      sum -= cholesky.factor(columns_[later], t) * solution[later];
    solution[t] = sum / cholesky.factor(columns_[t], t);
  }
  return solution;
}

Stepwise::Stepwise(const CrossProducts& products, unsigned predictors)
    : stride_(products.columns() + products.columns() % 2),
      swept_(predictors * stride_) {
  for (unsigned a = 0; a < predictors; ++a) {
    squares_.push_back(products.at(a, a));
    for (unsigned b = 0; b < products.columns(); ++b)
      swept_[a * stride_ + b] = products.at(a, b);
  }
}

// The predictors in the fit hold minus the inverse of their products.
void Stepwise::toggle(unsigned a) {
  double* pivot_row = &swept_[a * stride_];
  const double pivot = pivot_row[a];
  for (std::size_t b = 0; b < squares_.size(); ++b) {
    if (b == a) continue;
    double* row = &swept_[b * stride_];
    const double share = row[a] / pivot;
    for (std::size_t k = 0; k < stride_; k += 2)
      store(row + k, load_pair(row + k) - share * load_pair(pivot_row + k));
    row[a] = pivot > 0 ? share : -share;
  }
  for (std::size_t k = 0; k < stride_; ++k) pivot_row[k] /= std::abs(pivot);
  pivot_row[a] = -1 / pivot;
}

double Stepwise::gain(const std::vector<unsigned>& some) const {
  const auto size = static_cast<unsigned>(some.size());
  const double first = coefficient(some[0], 0);
  if (size == 1) return first * first / std::abs(at(some[0], some[0]));
  CrossProducts part(size + 1);
  for (unsigned a = 0; a < size; ++a) {
    part.at(a, size) = coefficient(some[a], 0);
    for (unsigned b = 0; b <= a; ++b)
      part.at(a, b) =
          has(some[0]) ? -at(some[a], some[b]) : at(some[a], some[b]);
  }
  Cholesky cholesky(part, size);
  for (unsigned a = 0; a < size; ++a) cholesky.sweep(a);
  return -cholesky.squares(size);
}

}  // namespace cartreg
