#include "core/leaf/design.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/util/pair.h"

namespace cartreg {
namespace {

// The unit of a column that does not vary.
constexpr double kLargestUnit = 0x1p1000;

// The mean and range of those values that are not missing.
struct Extent {
  double mean;
  double lowest;
  double highest;
};

Extent extent_of(const double* x, const NodeRows& rows) {
  Pair sums{};
  Pair weights{};
  Pair lows{kInfinity, kInfinity};
  Pair highs = -lows;
  const auto take = [&](Pair value, Pair weight) {
    const auto known = value <= kInfinity;
    sums += known ? weight * value : Pair{};
    weights += known ? weight : Pair{};
    lows = lesser(value, lows);
    highs = greater(value, highs);
  };
  Index i = 0;
  for (; i + 1 < rows.n; i += 2) {
    take(load_pair(x + i),
         rows.w != nullptr ? load_pair(rows.w + i) : Pair{1, 1});
  }
  if (i < rows.n) take(Pair{x[i], kNaN}, Pair{rows.weight(i), 0});
  const double lowest = std::min(lows[0], lows[1]);
  const double highest = std::max(highs[0], highs[1]);
  // Rounding, or a sum that overflows, may leave the range.
  return {std::min(std::max(both(sums) / both(weights), lowest), highest),
          lowest, highest};
}

}  // namespace

double finite_mean(const NodeRows& rows, Index column) {
  Buffer<double> x(rows.n);
  for (Index i = 0; i < rows.n; ++i) {
    const double value = rows.x(column, i);
    x[i] = std::isinf(value) ? kNaN : value;
  }
  return extent_of(x.data(), rows).mean;
}

Design::Design(const NodeRows& rows, const std::vector<Feature>& features,
               const std::vector<double>& fills) {
  regressors.reserve(features.size());
  values.reserve(features.size());
  for (const Feature& feature : features) {
    const Index j = feature.column;
    Buffer<double> z(rows.n);
    const double* source = rows.table->columns[j].values;
    for (Index i = 0; i < rows.n; ++i) z[i] = source[rows.row[i]];
    if (feature.is_step()) {
      for (double& x : z) x = feature.of(x);
    } else if (!fills.empty()) {
      std::replace_if(
          z.begin(), z.end(), [](double x) { return std::isnan(x); }, fills[j]);
    }
    const Extent extent = extent_of(z.data(), rows);
    if (feature.is_step() && extent.lowest == extent.highest) continue;
    const double centre = extent.mean;
    const double unit =
        std::min(1 / (extent.highest - extent.lowest), kLargestUnit);
    if (!std::isfinite(centre) || !std::isnormal(unit)) continue;
    for (double& x : z) x = std::isnan(x) ? 0 : (x - centre) * unit;
    regressors.push_back({feature, centre, unit});
    values.push_back(std::move(z));
  }
}

double dot(const double* a, const double* b, Index n) {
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

}  // namespace cartreg
