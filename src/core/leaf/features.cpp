#include "core/leaf/features.h"

#include <algorithm>
#include <map>
#include <utility>

#include "core/leaf/least_squares.h"
#include "core/leaf/terms.h"

namespace cartreg {
namespace {

constexpr Index kMostSingles = 8;

// Some rows and their residuals.
struct ResidualSums {
  Index n = 0;
  double weight = 0;
  double sum = 0;

  void add(const ResidualSums& other) {
    n += other.n;
    weight += other.weight;
    sum += other.sum;
  }
  double mean() const { return sum / weight; }

  // The loss that a step for these rows removes from that of `all`.
  double gain(const ResidualSums& all) const {
    const double rest = all.weight - weight;
    if (!(rest > 0) || n == all.n) return 0;
    const double gap = mean() - (all.sum - sum) / rest;
    return weight * (rest / all.weight) * gap * gap;
  }
};

struct Level {
  int code;
  ResidualSums sums;
};
using Levels = std::vector<Level>;

ResidualSums total_of(const Levels& levels, std::size_t begin,
                      std::size_t end) {
  ResidualSums total;
  for (std::size_t k = begin; k < end; ++k) total.add(levels[k].sums);
  return total;
}

// Where a range of ranked levels is best cut, or 0 if nowhere by enough. The
// best of so many cuts gains up to a `variance` for each level by chance.
std::size_t clear_cut(const Levels& ranked, std::size_t begin, std::size_t end,
                      double variance) {
  const ResidualSums all = total_of(ranked, begin, end);
  double best = variance * static_cast<double>(end - begin);
  std::size_t cut = 0;
  ResidualSums low;
  for (std::size_t k = begin + 1; k < end; ++k) {
    low.add(ranked[k - 1].sums);
    if (clearly_above(low.gain(all), best)) {
      best = low.gain(all);
      cut = k;
    }
  }
  return cut;
}

// The lighter side of a cut, so that an unseen level goes with the heavier.
Feature lighter_side(const Levels& ranked, std::size_t cut, Index column) {
  const bool low = total_of(ranked, 0, cut).weight <=
                   total_of(ranked, cut, ranked.size()).weight;
  Feature step{column, {}};
  for (std::size_t k = 0; k < ranked.size(); ++k) {
    if ((k < cut) == low) step.levels.push_back(ranked[k].code);
  }
  std::sort(step.levels.begin(), step.levels.end());
  return step;
}

std::vector<Feature> single_steps(const Levels& levels, const ResidualSums& all,
                                  Index column) {
  // Of two levels that hold every row, either tells all.
  if (levels.size() == 2 && total_of(levels, 0, 2).n == all.n) {
    const bool first = levels[0].sums.weight < levels[1].sums.weight;
    return {{column, {levels[first ? 0 : 1].code}}};
  }
  std::vector<double> gains;
  for (const auto& [code, sums] : levels)
    gains.push_back(sums.n >= kFewestInStep && sums.n < all.n ? sums.gain(all)
                                                              : -1);
  std::vector<Feature> steps;
  for (const Index k : largest(gains, kMostSingles)) {
    if (gains[k] >= 0) steps.push_back({column, {levels[k].code}});
  }
  return steps;
}

// The steps worth trying on one category: its most telling levels alone, and
// the sets that clearly part high `residuals` from low. Those are by position.
std::vector<Feature> step_features(const NodeRows& rows, Index column,
                                   const double* residuals) {
  std::map<int, ResidualSums> by_code;
  ResidualSums all;
  double loss = 0;
  for (Index i = 0; i < rows.n; ++i) {
    const ResidualSums row{1, rows.weight(i), rows.weight(i) * residuals[i]};
    all.add(row);
    loss += row.sum * residuals[i];
    const double x = rows.x(column, i);
    if (x > 0) by_code[static_cast<int>(x)].add(row);
  }
  Levels levels;
  for (const auto& [code, sums] : by_code) levels.push_back({code, sums});
  std::vector<Feature> steps = single_steps(levels, all, column);
  if (levels.size() < 4) return steps;

  std::stable_sort(levels.begin(), levels.end(),
                   [](const Level& a, const Level& b) {
                     return a.sums.mean() < b.sums.mean();
                   });
  const double variance = (loss - all.sum * all.mean()) / rows.cases();
  const std::size_t middle = clear_cut(levels, 0, levels.size(), variance);
  if (middle == 0) return steps;
  for (const std::size_t cut :
       {middle, clear_cut(levels, 0, middle, variance),
        clear_cut(levels, middle, levels.size(), variance)}) {
    if (cut == 0) continue;
    Feature step = lighter_side(levels, cut, column);
    if (step.levels.size() > 1) steps.push_back(std::move(step));
  }
  return steps;
}

bool takes_steps(const Column& column) {
  return column.regressor && column.scale == Scale::kCategory;
}

}  // namespace

std::vector<Feature> slope_features(const Table& table) {
  std::vector<Feature> features;
  for (Index j = 0; j < table.width(); ++j) {
    if (table.columns[j].regressor && !takes_steps(table.columns[j]))
      features.push_back({j, {}});
  }
  return features;
}

bool has_steps(const Table& table) {
  return std::any_of(table.columns.begin(), table.columns.end(), takes_steps);
}

std::vector<Feature> features_of(const NodeRows& rows, double mean) {
  const Table& table = *rows.table;
  std::vector<Feature> features = slope_features(table);
  if (!has_steps(table)) return features;
  const NodeFit slopes(rows, mean, features);
  double loss = 0;
  for (Index i = 0; i < rows.n; ++i)
    loss += rows.weight(i) * slopes.residuals[i] * slopes.residuals[i];
  // After an exact fit, rounding would choose the steps.
  if (loss <= kExactFit * slopes.selection.ranking.loss(0)) return features;
  for (Index j = 0; j < table.width(); ++j) {
    if (!takes_steps(table.columns[j])) continue;
    for (Feature& step : step_features(rows, j, slopes.residuals.data()))
      features.push_back(std::move(step));
  }
  return features;
}

}  // namespace cartreg
