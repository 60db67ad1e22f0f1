#include "core/leaf/least_squares.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "core/leaf/terms.h"
#include "core/util/pair.h"

namespace cartreg {
namespace {

// The unit of a column that does not vary.
constexpr double kLargestUnit = 0x1p1000;

// The mean and range of those values that are not missing.
struct Extent {
  double mean;
  double range;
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
  const Bounds range{std::min(lows[0], lows[1]), std::max(highs[0], highs[1])};
  // Rounding, or a sum that overflows, may leave the range.
  return {range.clip(both(sums) / both(weights)), range.upper - range.lower};
}

}  // namespace

// Loads are the bottleneck, so four columns at a time share those of `a`.
void add_dots(const double* a, const double* const* columns, Index count,
              Index n, double* sums) {
  for (; count >= 4; count -= 4, columns += 4, sums += 4) {
    std::array<Pair, 8> parts{};
    std::size_t i = 0;
    for (; i + 4 <= n; i += 4) {
#pragma GCC unroll 8
      for (std::size_t k = 0; k < 8; ++k)
        parts[k] += load_pair(a + i + k / 4 * 2) *
                    load_pair(columns[k % 4] + i + k / 4 * 2);
    }
#pragma GCC unroll 4
    for (Index k = 0; k < 4; ++k) {
      double sum = both(parts[k] + parts[k + 4]);
      for (std::size_t rest = i; rest < n; ++rest)
        sum += a[rest] * columns[k][rest];
      sums[k] += sum;
    }
  }
  for (Index k = 0; k < count; ++k) sums[k] += dot(a, columns[k], n);
}

Design::Design(const NodeRows& rows, const std::vector<Feature>& features,
               const std::vector<double>& fills) {
  regressors.reserve(features.size());
  values.reserve(features.size());
  const auto is_missing = [](double x) { return std::isnan(x); };
  for (const Feature& feature : features) {
    const Index j = feature.column;
    Buffer<double> z;
    z.reserve(rows.n + std::size_t{1});
    z.resize(rows.n);
    const double* source = rows.table->columns[j].values;
    for (Index i = 0; i < rows.n; ++i) z[i] = source[rows.row[i]];
    if (feature.is_step()) {
      for (double& x : z) x = feature.of(x);
    } else if (!fills.empty()) {
      std::replace_if(z.begin(), z.end(), is_missing, fills[j]);
    }
    auto [centre, range] = extent_of(z.data(), rows);
    if (!std::isfinite(centre) || (feature.is_step() && range == 0)) continue;
    if (range > 0 && is_rounding(range, centre)) {
      if (range < 1 && std::none_of(z.begin(), z.end(), is_missing))
        rounded.push_back(j);
      std::fill(z.begin(), z.end(), centre);
      range = 0;
    }
    const double unit = std::min(1 / range, kLargestUnit);
    if (!std::isnormal(unit)) continue;
    z.push_back(0);
    for (Index i = 0; i < rows.n; i += 2) {
      const Pair x = load_pair(&z[i]);
      const Pair scaled = x <= kInfinity ? (x - centre) * unit : Pair{};
      std::memcpy(&z[i], &scaled, sizeof scaled);
    }
    z.pop_back();
    regressors.push_back({feature, centre, unit});
    values.push_back(std::move(z));
  }
}

std::vector<Index> Design::worth_trying(const NodeRows& rows,
                                        double mean) const {
  if (size() <= kMostTried) return sequence(size());
  std::vector<double> gains;
  for (const Buffer<double>& z : values) {
    double spread = 0;
    double product = 0;
    for (Index i = 0; i < rows.n; ++i) {
      spread += rows.weight(i) * z[i] * z[i];
      product += rows.weight(i) * z[i] * (rows.y[i] - mean);
    }
    gains.push_back(spread > 0 ? product / spread * product : -1);
  }
  return largest(gains, kMostTried);
}

// The design is centred in these rows already, so one pass loses no precision.
Moments::Moments(const Design& design, const std::vector<Index>& tried,
                 const NodeRows& rows, double mean)
    : centre(mean),
      n(rows.cases()),
      products(static_cast<Index>(tried.size()) + 2) {
  regressors.reserve(tried.size());
  for (const Index k : tried) regressors.push_back(design.regressors[k]);

  constexpr Index kBlock = 256;  // rows that stay in the first cache
  std::array<double, kBlock> ones;
  std::array<double, kBlock> residuals;
  std::array<double, kBlock> weighted;
  std::vector<const double*> columns(response() + 1, ones.data());
  columns.back() = residuals.data();
  std::fill_n(ones.begin(), std::min(kBlock, rows.n), 1);
  for (Index first = 0; first < rows.n; first += kBlock) {
    const Index count = std::min(kBlock, rows.n - first);
    for (Index i = 0; i < count; ++i) residuals[i] = rows.y[first + i] - mean;
    for (Index a = 1; a < response(); ++a)
      columns[a] = &design.values[tried[a - 1]][first];
    for (Index a = 0; a <= response(); ++a) {
      const double* z = columns[a];
      if (rows.w != nullptr) {
        for (Index i = 0; i < count; ++i)
          weighted[i] = rows.w[first + i] * z[i];
        z = weighted.data();
      }
      add_dots(z, columns.data(), a + 1, count, &products.at(a, 0));
    }
  }
}

Index Moments::find(const Feature& feature) const {
  for (Index k = 0; k < size(); ++k) {
    if (regressors[k].feature == feature) return k + 1;
  }
  return 0;
}

// Each column moves to the pooled mean, in a unit that suits both sets. That
// mean is found from the heavier set's, and by halves against overflow.
void Moments::operator+=(Moments other) {
  if (other.weight() > weight()) std::swap(*this, other);
  const double share = other.weight() / (weight() + other.weight());
  for (Index k = 0; k < size(); ++k) {
    Regressor& ours = regressors[k];
    const Regressor& theirs = other.regressors[k];
    const double half_gap = theirs.centre / 2 - ours.centre / 2;
    const double mean = ours.centre + 2 * share * half_gap;
    const double unit =
        std::min({ours.unit, theirs.unit, 0.5 / std::abs(half_gap)});
    if (std::min(ours.unit, theirs.unit) == kLargestUnit &&
        is_rounding(2 * std::abs(half_gap), mean))
      continue;
    const auto move = [&](CrossProducts& sums, const Regressor& from) {
      sums.transform(k + 1, unit / from.unit,
                     (from.centre / 2 - mean / 2) * unit * 2);
    };
    move(products, ours);
    move(other.products, theirs);
    ours.centre = mean;
    ours.unit = unit;
  }
  const double mean = centre + share * (other.centre - centre);
  products.transform(response(), 1, centre - mean);
  other.products.transform(response(), 1, other.centre - mean);
  centre = mean;
  products.add(other.products);
  n += other.n;
}

// Regressors that gain nothing here are ranked too, as a child may want them.
Selection::Selection(const Moments& moments)
    : ranking(moments.products, {kMostTerms, -1, kLeastIndependence, 0}) {
  while (used < ranking.size() && has_rows_for(used + 1, moments.n) &&
         ranking.gain(used) > kExactFit * ranking.loss(0) &&
         clearly_above(ranking.gain(used) * (moments.n - used - 2),
                       kTermPenalty * ranking.loss(used + 1)))
    ++used;
  coefficients = ranking.solve(moments.products, used);
}

NodeFit::NodeFit(const NodeRows& rows, double mean,
                 const std::vector<Feature>& features)
    : design(rows, features, {}),
      tried(design.worth_trying(rows, mean)),
      selection(Moments(design, tried, rows, mean)),
      residuals(rows.n) {
  for (Index i = 0; i < rows.n; ++i) residuals[i] = rows.y[i] - mean;
  for (Index t = 0; t < selection.used; ++t) {
    const double slope = selection.coefficients[t + 1];
    const double* z = design.values[regressor(t)].data();
    for (Index i = 0; i < rows.n; ++i) residuals[i] -= slope * z[i];
  }
}

}  // namespace cartreg
