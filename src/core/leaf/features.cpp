#include "core/leaf/features.h"

#include <algorithm>
#include <map>
#include <utility>

#include "core/data/totals.h"
#include "core/leaf/least_squares.h"

namespace cartreg {
namespace {

constexpr Index kMostSingles = 8;
constexpr Index kFewestInStep = 3;

// Some rows and their residuals.
struct Tally {
  Index n = 0;
  double weight = 0;
  double sum = 0;

  void add(const Tally& other) {
    n += other.n;
    weight += other.weight;
    sum += other.sum;
  }
  double mean() const { return sum / weight; }

  // The loss that a step for these rows removes from that of `all`.
  double gain(const Tally& all) const {
    const double rest = all.weight - weight;
    if (!(rest > 0) || n == all.n) return 0;
    const double gap = mean() - (all.sum - sum) / rest;
    return weight * (rest / all.weight) * gap * gap;
  }
};

struct Level {
  int code;
  Tally tally;
};
using Levels = std::vector<Level>;

Tally total_of(const Levels& levels, std::size_t begin, std::size_t end) {
  Tally total;
  for (std::size_t k = begin; k < end; ++k) total.add(levels[k].tally);
  return total;
}

// Where a stretch of ranked levels is best cut, or 0 if nowhere by enough. The
// best of so many cuts gains up to a `variance` for each level by chance.
std::size_t clear_cut(const Levels& ranked, std::size_t begin, std::size_t end,
                      double variance) {
  const Tally all = total_of(ranked, begin, end);
  double best = variance * static_cast<double>(end - begin);
  std::size_t cut = 0;
  Tally low;
  for (std::size_t k = begin + 1; k < end; ++k) {
    low.add(ranked[k - 1].tally);
    if (low.gain(all) > best) {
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

std::vector<Feature> single_steps(Levels levels, const Tally& all, Index column,
                                  Index most) {
  // Of two levels that hold every row, either tells all.
  if (levels.size() == 2 && total_of(levels, 0, 2).n == all.n) {
    const bool first = levels[0].tally.weight < levels[1].tally.weight;
    return {{column, {levels[first ? 0 : 1].code}}};
  }
  std::stable_sort(levels.begin(), levels.end(),
                   [&](const Level& a, const Level& b) {
                     return a.tally.gain(all) > b.tally.gain(all);
                   });
  std::vector<Feature> steps;
  for (const Level& level : levels) {
    if (steps.size() < most && level.tally.n >= kFewestInStep &&
        level.tally.n < all.n)
      steps.push_back({column, {level.code}});
  }
  return steps;
}

bool is_category(const Column& column) {
  return column.scale == Scale::kCategory;
}

}  // namespace

Buffer<double> residuals_of(const NodeRows& rows,
                            const std::vector<Feature>& slopes) {
  const Design design(rows, slopes, {});
  const double centre = totals_of(rows).centre;
  const std::vector<Index> tried = regressors_to_try(design, rows, centre);
  const Selection selection = select_terms(Moments(design, tried, rows));
  Buffer<double> residuals(rows.n);
  for (Index i = 0; i < rows.n; ++i) residuals[i] = rows.y[i] - centre;
  for (Index t = 0; t < selection.used; ++t) {
    const Index k = selection.ranked[t];
    const double* z = design.values[tried[k]].data();
    for (Index i = 0; i < rows.n; ++i)
      residuals[i] -= selection.slopes[k] * z[i];
  }
  return residuals;
}

std::vector<Feature> slope_features(const Table& table, Vocabulary vocabulary) {
  std::vector<Feature> features;
  for (Index j = 0; j < table.width(); ++j) {
    const Column& column = table.columns[j];
    if (vocabulary == Vocabulary::kNumbers ? column.regressor
                                           : !is_category(column))
      features.push_back({j, {}});
  }
  return features;
}

bool has_steps(const Table& table, Vocabulary vocabulary) {
  return vocabulary == Vocabulary::kEverything &&
         std::any_of(table.columns.begin(), table.columns.end(), is_category);
}

std::vector<Feature> step_features(const NodeRows& rows, Index column,
                                   const double* residuals,
                                   Index most_singles) {
  std::map<int, Tally> by_code;
  Tally all;
  double loss = 0;
  for (Index i = 0; i < rows.n; ++i) {
    const Tally row{1, rows.weight(i), rows.weight(i) * residuals[i]};
    all.add(row);
    loss += row.sum * residuals[i];
    const double x = rows.x(column, i);
    if (x > 0) by_code[static_cast<int>(x)].add(row);
  }
  Levels levels;
  for (const auto& [code, tally] : by_code) levels.push_back({code, tally});
  std::vector<Feature> steps = single_steps(levels, all, column, most_singles);
  if (levels.size() < 4) return steps;

  std::stable_sort(levels.begin(), levels.end(),
                   [](const Level& a, const Level& b) {
                     return a.tally.mean() < b.tally.mean();
                   });
  const double variance = (loss - all.sum * all.mean()) / rows.n;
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

std::vector<Feature> features_of(const NodeRows& rows, Vocabulary vocabulary) {
  const Table& table = *rows.table;
  std::vector<Feature> features = slope_features(table, vocabulary);
  if (!has_steps(table, vocabulary)) return features;
  const Buffer<double> residuals = residuals_of(rows, features);
  for (Index j = 0; j < table.width(); ++j) {
    if (!is_category(table.columns[j])) continue;
    for (Feature& step : step_features(rows, j, residuals.data(), kMostSingles))
      features.push_back(std::move(step));
  }
  return features;
}

}  // namespace cartreg
