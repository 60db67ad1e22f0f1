#include "core/fit/metrics.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace cartreg {
namespace {

// The power of two that takes `largest` to about 1.
double unit_for(double largest) {
  if (largest == 0 || std::isinf(largest)) return 1;
  return std::ldexp(1.0, std::clamp(-std::ilogb(largest), -1022, 1022));
}

}  // namespace

Metrics metrics(const double* truth, const double* estimate,
                const double* weights, std::size_t n) {
  double lowest = truth[0];
  double highest = truth[0];
  double heaviest = 0;
  for (std::size_t i = 0; i < n; ++i) {
    lowest = std::min(lowest, truth[i]);
    highest = std::max(highest, truth[i]);
    if (weights != nullptr) heaviest = std::max(heaviest, weights[i]);
  }
  const double weight_unit = unit_for(heaviest);
  const auto weight = [&](std::size_t i) {
    return weights != nullptr ? weights[i] * weight_unit : 1;
  };
  const double truth_unit = unit_for(std::max(-lowest, highest));
  // Halve first where a difference might overflow.
  const double half = truth_unit < 1 ? 0.5 : 1;
  const auto error = [&](std::size_t i) {
    return truth[i] * half - estimate[i] * half;
  };

  // The mean is origin + offset. Their sum might round away what the values
  // differ by, so they are subtracted in turn.
  const double origin = truth[0] * truth_unit;
  double total = 0;
  double offset = 0;
  double largest = 0;
  for (std::size_t i = 0; i < n; ++i) {
    total += weight(i);
    offset += weight(i) * (truth[i] * truth_unit - origin);
    largest = std::max(largest, std::abs(error(i)));
  }
  offset /= total;

  const double error_unit = unit_for(largest);
  double squares = 0;
  double absolute = 0;
  double spread = 0;
  for (std::size_t i = 0; i < n; ++i) {
    const double size = std::abs(error(i) * error_unit);
    const double deviation = truth[i] * truth_unit - origin - offset;
    squares += weight(i) * size * size;
    absolute += weight(i) * size;
    spread += weight(i) * deviation * deviation;
  }

  const int exponent = -std::ilogb(error_unit) - std::ilogb(half);
  const double unexplained =
      std::ldexp(squares / spread, 2 * (exponent + std::ilogb(truth_unit)));
  return {std::ldexp(squares / total, 2 * exponent),
          std::ldexp(std::sqrt(squares / total), exponent),
          std::ldexp(absolute / total, exponent),
          lowest < highest ? 1 - unexplained
                           : std::numeric_limits<double>::quiet_NaN()};
}

}  // namespace cartreg
