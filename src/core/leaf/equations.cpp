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

// The least value that has half the weight at or below it. Each round keeps one
// bin of a histogram, which is several times faster than partitioning.
double weighted_median(const std::vector<Weighted>& all) {
  constexpr int kBins = 255;
  double half = 0;
  for (const Weighted& item : all) half += item.weight / 2;
  double below = 0;
  std::vector<Weighted> kept;
  for (const std::vector<Weighted>* items = &all;; items = &kept) {
    Bounds range{kInfinity, -kInfinity};
    for (const auto [x, weight] : *items)
      range = {std::min(range.lower, x), std::max(range.upper, x)};
    const double width = range.upper / 2 - range.lower / 2;
    if (width == 0) return range.lower;
    const auto bin_of = [&](double x) {
      return static_cast<int>((x / 2 - range.lower / 2) / width * kBins);
    };
    std::array<double, kBins + 1> weights{};
    for (const auto [x, weight] : *items) weights[bin_of(x)] += weight;
    int bin = 0;
    while (bin < kBins && heavier(half, below + weights[bin]))
      below += weights[bin++];
    std::vector<Weighted> inside;
    for (const Weighted& item : *items) {
      if (bin_of(item.value) == bin) inside.push_back(item);
    }
    kept = std::move(inside);
  }
}

}  // namespace

// Values that equal the median do not count towards the deviation, so the ones
// of a mostly zero column are no outliers. Halves are taken against overflow.
double fill_value(const NodeRows& rows, Index column) {
  std::vector<Weighted> values;
  values.reserve(rows.n);
  for (Index i = 0; i < rows.n; ++i) {
    const double x = rows.x(column, i);
    if (std::isfinite(x)) values.push_back({x, rows.weight(i)});
  }
  if (values.empty()) return kNaN;
  const double median = weighted_median(values);
  std::vector<Weighted> deviations;
  deviations.reserve(values.size());
  for (const auto [x, weight] : values) {
    if (x != median)
      deviations.push_back({std::abs(x / 2 - median / 2), weight});
  }
  if (deviations.empty()) return median;
  const double farthest = kOutlierDeviations * weighted_median(deviations);
  double total = 0;
  for (auto& [x, weight] : values) {
    if (heavier(std::abs(x / 2 - median / 2), farthest)) weight = 0;
    total += weight;
  }
  double shift = 0;
  for (const auto [x, weight] : values)
    shift += weight / total * (x / 2 - median / 2);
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
