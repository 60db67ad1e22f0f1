#include "core/fit/metrics.h"

#include <algorithm>
#include <cmath>

#include "core/data/table.h"
#include "core/util/arma.h"

namespace cartreg {
namespace {

// Reads the values in place.
arma::vec view(const double* values, std::size_t n) {
  return {const_cast<double*>(values), static_cast<arma::uword>(n), false,
          true};
}

// The power of two that takes `largest` to about 1.
double unit_for(double largest) {
  if (largest == 0 || std::isinf(largest)) return 1;
  return std::ldexp(1.0, std::clamp(-std::ilogb(largest), -1022, 1022));
}

// A vector, scaled and centred: values * unit - origin - offset. The mean is in
// two parts, since their sum may round away what the values differ by.
struct Centred {
  double unit;
  double origin;
  double offset;
  bool constant;

  double mean() const { return origin + offset; }
};

// `total` sums a vector expression with the weights.
template <class Total>
Centred centre(const arma::vec& values, double weight, const Total& total) {
  const double lowest = values.min();
  const double highest = values.max();
  const double unit = unit_for(std::max(-lowest, highest));
  const double origin = values[0] * unit;
  return {unit, origin, total(values * unit - origin) / weight,
          lowest == highest};
}

template <class Total>
Metrics score(const arma::vec& truth, const arma::vec& estimate, double weight,
              const Total& total) {
  // Halve first where a difference might overflow.
  const Centred y = centre(truth, weight, total);
  const double half = y.unit < 1 ? 0.5 : 1;
  double largest = 0;
  for (arma::uword i = 0; i < truth.n_elem; ++i) {
    largest = std::max(largest, std::abs(truth[i] * half - estimate[i] * half));
  }
  const double unit = unit_for(largest);
  const double squares =
      total(arma::square((truth * half - estimate * half) * unit)) / weight;
  const double absolute =
      total(arma::abs((truth * half - estimate * half) * unit)) / weight;
  const double variance =
      total(arma::square(truth * y.unit - y.origin - y.offset)) / weight;

  const int exponent = -std::ilogb(unit) - std::ilogb(half);
  const double unexplained =
      std::ldexp(squares / variance, 2 * (exponent + std::ilogb(y.unit)));
  return {std::ldexp(squares, 2 * exponent),
          std::ldexp(std::sqrt(squares), exponent),
          std::ldexp(absolute, exponent), y.constant ? kNaN : 1 - unexplained};
}

constexpr auto kPlainSum = [](const auto& terms) { return arma::accu(terms); };

}  // namespace

Metrics metrics(const double* truth, const double* estimate,
                const double* weights, std::size_t n) {
  if (weights == nullptr)
    return score(view(truth, n), view(estimate, n), static_cast<double>(n),
                 kPlainSum);
  const arma::vec w = view(weights, n) * unit_for(view(weights, n).max());
  return score(view(truth, n), view(estimate, n), arma::accu(w),
               [&](const auto& terms) { return arma::accu(terms % w); });
}

Line least_squares_line(const double* x, const double* y, std::size_t n) {
  const Centred cx = centre(view(x, n), static_cast<double>(n), kPlainSum);
  const Centred cy = centre(view(y, n), static_cast<double>(n), kPlainSum);
  const arma::vec dx = view(x, n) * cx.unit - cx.origin - cx.offset;
  const arma::vec dy = view(y, n) * cy.unit - cy.origin - cy.offset;
  const double slope =
      cx.constant ? kNaN : arma::dot(dx, dy) / arma::dot(dx, dx);
  return {cx.mean() / cx.unit, cy.mean() / cy.unit,
          std::ldexp(slope, std::ilogb(cx.unit) - std::ilogb(cy.unit)),
          (cy.mean() - slope * cx.mean()) / cy.unit};
}

}  // namespace cartreg
