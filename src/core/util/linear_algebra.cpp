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

// The cross-products of a matrix's columns, each found when it is asked for.
struct LazyProducts {
  unsigned columns() const {
    return static_cast<unsigned>(matrix.size() / rows);
  }
  double at(unsigned a, unsigned b) const {
    if (a % 256 == 0) monitor.check();
    return dot(&matrix[a * rows], &matrix[b * rows], rows);
  }

  const std::vector<double>& matrix;
  std::size_t rows;
  Monitor& monitor;
};

// The Cholesky factor of some cross-products, one pivot after another.
template <class Products>
class Cholesky {
 public:
  Cholesky(const Products& products, unsigned most_pivots)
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
  const Products& products_;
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

void CrossProducts::set(const double* row, double weight) {
  double* sum = sums_.data();
  for (unsigned a = 0; a < columns_; ++a) {
    const double scaled = weight * row[a];
    for (unsigned b = 0; b <= a; b += 2, sum += 2)
      store(sum, scaled * load_pair(row + b));
  }
}

void CrossProducts::add(const double* row, double weight) {
  double* sum = sums_.data();
  for (unsigned a = 0; a < columns_; ++a) {
    const double scaled = weight * row[a];
    for (unsigned b = 0; b <= a; b += 2, sum += 2)
      store(sum, load_pair(sum) + scaled * load_pair(row + b));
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

void CrossProducts::set_difference(const CrossProducts& whole,
                                   const CrossProducts& part) {
  for (std::size_t k = 0; k < sums_.size(); ++k)
    sums_[k] = whole.sums_[k] - part.sums_[k];
}

void CrossProducts::add_prior(const CrossProducts& other, double weight) {
  const double scale = weight / other.weight();
  for (unsigned k = 0; k < start(columns_ - 1); ++k)
    sums_[k] += scale * other.sums_[k];
}

void CrossProducts::transform(unsigned column, double scale, double shift) {
  const double mixed = scale * at(column, column) + shift * at(column, 0);
  for (unsigned b = 0; b < columns_; ++b)
    at(column, b) = scale * at(column, b) + shift * at(0, b);
  at(column, column) = scale * mixed + shift * at(column, 0);
}

template <class Products>
void ForwardSelection::select(const Products& products, const Limits& limits) {
  const double weight = products.at(0, 0);
  if (!(weight > 0)) return;
  Cholesky<Products> cholesky(products, limits.max_terms + 1);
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

ForwardSelection::ForwardSelection(const CrossProducts& products,
                                   const Limits& limits) {
  select(products, limits);
}

ForwardSelection::ForwardSelection(const std::vector<double>& matrix,
                                   std::size_t rows, const Limits& limits,
                                   Monitor& monitor) {
  select(LazyProducts{matrix, rows, monitor}, limits);
}

unsigned ForwardSelection::best_size(double penalty) const {
  unsigned best = 0;
  for (unsigned terms = 1; terms <= size_; ++terms) {
    if (clearly_above(loss(best) - loss(terms), penalty * (terms - best)))
      best = terms;
  }
  return best;
}

std::vector<double> ForwardSelection::solve(const CrossProducts& products,
                                            unsigned terms) const {
  std::vector<double> solution(terms + 1);
  if (!(products.weight() > 0)) return solution;
  Cholesky<CrossProducts> cholesky(products, terms + 1);
  for (unsigned t = 0; t <= terms; ++t) cholesky.sweep(columns_[t]);
  for (unsigned t = terms + 1; t-- > 0;) {
    double sum = cholesky.factor(cholesky.response, t);
    for (unsigned later = t + 1; later <= terms; ++later)
      sum -= cholesky.factor(columns_[later], t) * solution[later];
    solution[t] = sum / cholesky.factor(columns_[t], t);
  }
  return solution;
}

}  // namespace cartreg
