#include "core/leaf/equations.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

namespace cartreg {
namespace {

// A prediction may pass its node's responses by this share of their range.
constexpr double kMargin = 0.15;
// Of normal data, fewer than one value in 10^10 lies so far out.
constexpr double kOutlierDeviations = 10;

struct Weighted {
  double value;
  double weight;
};

// Those of n items that surely hold their weighted median, by the limits that a
// small sample suggests, or else all of them. `below` is the weight before
// them.
template <class Item>
Buffer<Weighted> near_median(Index n, const Item& item, double& half,
                             double& below) {
  constexpr Index kSample = 4096;
  constexpr Index kReach = 100;  // three standard errors of the sample's median
  Bounds limits;
  std::vector<double> sample;
  for (Index k = 0; n > 8 * kSample && k < kSample; ++k) {
    const Weighted one = item(k * (n / kSample));
    if (one.weight > 0) sample.push_back(one.value);
  }
  if (sample.size() > 2 * kReach) {
    std::sort(sample.begin(), sample.end());
    limits = {sample[sample.size() / 2 - kReach],
              sample[sample.size() / 2 + kReach]};
  }
  for (;; limits = {}) {
    Buffer<Weighted> kept(n);
    Index count = 0;
    double total = 0;
    double before = 0;
    double inside = 0;
    for (Index i = 0; i < n; ++i) {
      const Weighted one = item(i);
      total += one.weight;
      // No branch could guess the side of a value.
      const auto low = static_cast<int>(one.value < limits.lower);
      const auto high = static_cast<int>(one.value > limits.upper);
      before += one.weight * low;
      inside += one.weight * (1 - low - high);
      kept[count] = one;
      count += (1 - low - high) * static_cast<int>(one.weight > 0);
    }
    kept.resize(count);
    half = total / 2;
    below = before;
    if (total == 0 || (heavier(half, below) && !heavier(half, below + inside)))
      return kept;
  }
}

// The least value that has half the weight at or below it, or NaN without any
// weight. Each round keeps one bin of a histogram, which is several times
// faster than partitioning.
template <class Item>
double weighted_median(Index n, const Item& item) {
  constexpr int kBins = 255;
  double half = 0;
  double below = 0;
  for (Buffer<Weighted> items = near_median(n, item, half, below);
       !items.empty();) {
    Bounds range{kInfinity, -kInfinity};
    for (const auto [x, weight] : items)
      range = {std::min(range.lower, x), std::max(range.upper, x)};
    const double width = range.upper / 2 - range.lower / 2;
    if (width == 0) return range.lower;
    const auto bin_of = [&](double x) {
      return static_cast<int>((x / 2 - range.lower / 2) / width * kBins);
    };
    std::array<double, kBins + 1> weights{};
    for (const auto [x, weight] : items) weights[bin_of(x)] += weight;
    int bin = 0;
    while (bin < kBins && heavier(half, below + weights[bin]))
      below += weights[bin++];
    items.erase(
        std::remove_if(items.begin(), items.end(),
                       [&](Weighted one) { return bin_of(one.value) != bin; }),
        items.end());
  }
  return kNaN;
}

}  // namespace

// Values that equal the median do not count towards the deviation, so the ones
// of a mostly zero column are no outliers. Halves are taken against overflow.
double fill_value(const NodeRows& rows, Index column) {
  const double* values = rows.table->columns[column].values;
  const auto value = [values, rows](Index i) {
    const double x = values[rows.row[i]];
    return std::isfinite(x) ? Weighted{x, rows.weight(i)} : Weighted{0, 0};
  };
  const double median = weighted_median(rows.n, value);
  if (std::isnan(median)) return kNaN;
  const double farthest =
      kOutlierDeviations * weighted_median(rows.n, [=](Index i) {
        const auto [x, weight] = value(i);
        return Weighted{std::abs(x / 2 - median / 2), x != median ? weight : 0};
      });
  if (std::isnan(farthest)) return median;
  const auto inlier = [=](Index i) {
    const auto [x, weight] = value(i);
    const double half_gap = x / 2 - median / 2;
    return Weighted{half_gap,
                    heavier(std::abs(half_gap), farthest) ? 0 : weight};
  };
  double total = 0;
  for (Index i = 0; i < rows.n; ++i) total += inlier(i).weight;
  double shift = 0;
  for (Index i = 0; i < rows.n; ++i) {
    const auto [half_gap, weight] = inlier(i);
    shift += weight / total * half_gap;
  }
  return median + shift + shift;
}

Bounds possible_range(Bounds responses, double unit) {
  if (responses.lower < 0) return {};
  // The latter is a logical response, or another share of a whole.
  return {0, responses.upper != unit ? kInfinity : unit};
}

Bounds equation_limits(Bounds responses, Bounds possible) {
  const double margin = kMargin * (responses.upper - responses.lower);
  return {possible.clip(responses.lower - margin),
          possible.clip(responses.upper + margin)};
}

bool add_term(Equation& equation, const Regressor& regressor,
              double coefficient, double fill) {
  const double slope = coefficient / equation.unit * regressor.unit;
  if (!std::isfinite(slope * regressor.centre) || slope == 0) return false;
  equation.terms.push_back({regressor.feature, slope, fill, 0});
  equation.intercept -= slope * regressor.centre;
  return true;
}

void credit_terms(Equation& equation, double explained) {
  double spread = 0;
  for (const Equation::Term& term : equation.terms) spread += term.gain;
  for (Equation::Term& term : equation.terms)
    term.gain = spread > 0 ? term.gain / spread * std::max(explained, 0.0) : 0;
}

void credit_means(Tree& tree) {
  for (Index i = 0; i < tree.size(); ++i) {
    Node& node = tree.nodes[i];
    if (node.is_leaf()) continue;
    const Node& left = tree.nodes[i + 1];
    const Node& right = tree.nodes[node.right];
    const double gap = left.value - right.value;
    node.gain = left.weight * (right.weight / node.weight) * gap * gap;
  }
}

}  // namespace cartreg
