#include "core/search/guided/distillation_data.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "core/leaf/equations.h"
#include "core/search/guided/random.h"
#include "core/tree/cut_point.h"

namespace cartreg {
namespace {

constexpr Index kFolds = 5;
constexpr Index kMostCompared = 16;  // columns in a distance
// How far a synthetic row may lie towards a neighbour, and away from it, as
// shares of their distance.
constexpr double kReach = 0.6;
constexpr double kBackReach = 0.3;
// A neighbour is the nearest of some random rows. Small tables try fewer, since
// their new rows fall further from the old.
constexpr Index kMostTries = 24;
constexpr Index kRowsPerTry = 60;
// A slope ends this far beyond the middle 98% of its column, in their ranges.
constexpr double kStrayRanges = 10;

using Sorted = std::vector<std::pair<double, Index>>;  // values and positions

struct RealRow {
  Index row;
  double weight;
};

// Sorted by all that they hold, and then shuffled. The copies of a row become
// one heavier row, since each would else vouch for the others' noise.
std::vector<RealRow> canonical_rows(const Sample& sample) {
  const Table& table = sample.table();
  const auto before = [&](Index a, Index b) {
    for (const Column& column : table.columns) {
      const double first = column.values[a];
      const double second = column.values[b];
      if (std::isnan(first) != std::isnan(second)) return std::isnan(second);
      if (first < second || second < first) return first < second;
    }
    return sample.y(a) < sample.y(b);
  };
  const auto rest = [&](Index row) {
    return std::pair(sample.weight(row),
                     table.groups != nullptr ? table.groups[row] : 0);
  };
  Rows sorted = sample.rows();
  std::sort(sorted.begin(), sorted.end(), [&](Index a, Index b) {
    return before(a, b) || (!before(b, a) && rest(a) < rest(b));
  });
  std::vector<RealRow> rows;
  for (Index first = 0, end = 0; first < sorted.size(); first = end) {
    while (end < sorted.size() && !before(sorted[first], sorted[end])) ++end;
    for (Index i = first; i < end; ++i) {
      if (i == first || end - first > table.most_copies)
        rows.push_back({sorted[i], 0});
      rows.back().weight += sample.weight(sorted[i]);
    }
  }
  Random(0).draw(rows, rows.size());
  return rows;
}

// Deals the groups in turn, or the rows if there are not two groups.
void set_folds(DistillationData& data, const int* groups,
               const std::vector<RealRow>& rows) {
  std::map<int, Index> turns;
  for (Index i = 0; groups != nullptr && i < data.real; ++i)
    turns.try_emplace(groups[rows[i].row], turns.size());
  const bool grouped = turns.size() >= 2;
  data.folds = std::min<Index>(kFolds, grouped ? turns.size() : data.real);
  for (Index i = 0; i < data.real; ++i)
    data.fold.push_back((grouped ? turns[groups[rows[i].row]] : i) %
                        data.folds);
}

// No fold can foresee a row that outweighs the rest, so its error would drown
// theirs. In a test, none weighs much more than the tenth heaviest.
std::vector<double> test_weights(std::vector<double> weights) {
  std::vector<double> ranked = weights;
  const auto tenth =
      ranked.end() - 1 - std::min<std::ptrdiff_t>(9, ranked.size() / 10);
  std::nth_element(ranked.begin(), tenth, ranked.end());
  for (double& weight : weights) weight = std::min(weight, 4 * *tenth);
  return weights;
}

// Responses get a mean of 0 and a variance of 1, or under the log link a mean
// of 1.
void set_targets(DistillationData& data, const Sample& sample,
                 const std::vector<RealRow>& rows) {
  double total = 0;
  for (const RealRow& row : rows) total += row.weight;
  data.mean_weight = total / data.real;
  const Link link = data.likelihood.link;
  const double first = link == Link::kIdentity ? sample.y(rows[0].row) : 0;
  std::vector<double> means(data.scores());
  for (const auto [row, weight] : rows) {
    data.w.push_back(weight / data.mean_weight);
    for (Index k = 0; k < data.scores(); ++k) {
      const double y = sample.y(row) - first;
      data.targets.push_back(link != Link::kSoftmax ? y : y == k ? 1 : 0);
      means[k] += data.w.back() / data.real * data.targets.back();
    }
  }
  data.start.resize(data.scores());
  const double unit = sample.units().response;
  if (link == Link::kIdentity) {
    double squares = 0;
    for (Index i = 0; i < data.real; ++i)
      squares += data.w[i] * std::pow(data.targets[i] - means[0], 2);
    const double spread = squares > 0 ? std::sqrt(squares / data.real) : unit;
    for (double& y : data.targets) y = (y - means[0]) / spread;
    data.centre = (first + means[0]) / unit;
    data.spread = spread / unit;
  } else if (link == Link::kLog) {
    const double mean = means[0] > 0 ? means[0] : unit;
    for (double& y : data.targets) y /= mean;
    data.centre = std::log(mean / unit);
  } else {
    for (Index k = 0; k < data.scores(); ++k) {
      const double share = std::clamp(means[k], 1e-9, 1 - 1e-9);
      data.start[k] = std::log(share / (link == Link::kLogit ? 1 - share : 1));
    }
  }
}

// The place of the last row below the cut that parts the targets best.
std::size_t best_cut(const DistillationData& data, const Sorted& sorted) {
  const auto sums_of = [&](std::size_t i) {
    const Index position = sorted[i].second;
    return data.w[position] * Pair{data.targets[data.at(position)], 1};
  };
  Pair all{};
  for (std::size_t i = 0; i < sorted.size(); ++i) all += sums_of(i);
  Pair left{};
  std::size_t best = 0;
  double most = 1e-9;
  for (std::size_t i = 0; i + 1 < sorted.size(); ++i) {
    left += sums_of(i);
    const double gain = step_gain(left, 1e-9) + step_gain(all - left, 1e-9);
    if (sorted[i].first == sorted[i + 1].first || !clearly_above(gain, most))
      continue;
    most = gain;
    best = i;
  }
  return best;
}

// The number of fewest digits with lower <= result < upper. A time is a whole
// day, hour or minute if it can be.
double roundest(double lower, double upper, Scale scale) {
  for (const double step : {86400.0, 3600.0, 60.0}) {
    const double cut = std::ceil(lower / step) * step;
    if (is_time(lower, scale) && cut < upper) return cut;
  }
  return cut_point(lower, upper, scale, -22);
}

// Each tail gets a small bin. The teacher blurs a step inside a bin, so the
// best cut is always an edge.
std::vector<double> edges_of(const DistillationData& data, const Sorted& sorted,
                             BinnedColumn& column) {
  const std::size_t n = sorted.size();
  std::vector<double> values;
  for (const auto& row : sorted) {
    if (values.empty() || row.first > values.back())
      values.push_back(row.first);
  }
  std::vector<double> edges;
  const auto cut = [&](double lower, double upper) {
    const auto next = std::upper_bound(values.begin(), values.end(), lower);
    if (next != values.end())
      edges.push_back(roundest(lower, std::max(upper, *next), column.scale));
  };
  const std::size_t bins = std::clamp<std::size_t>(n / 16, 28, kRareBin - 3);
  if (values.size() <= bins) {
    for (const double value : values) cut(value, value);
    column.few = values;
    return edges;
  }
  const auto cut_near = [&](std::size_t place, std::size_t reach) {
    cut(sorted[place - reach].first, sorted[place + reach].first);
  };
  for (std::size_t k = 1; k < bins; ++k) cut_near(k * n / bins, n / bins / 3);
  cut_near(n / bins / 3, n / bins / 9);
  cut_near(n - 1 - n / bins / 3, n / bins / 9);
  cut_near(best_cut(data, sorted), 0);
  std::sort(edges.begin(), edges.end());
  edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
  return edges;
}

void bin_numbers(const DistillationData& data, BinnedColumn& column) {
  Sorted sorted;
  for (Index i = 0; i < data.real; ++i) {
    if (std::isfinite(column.x[i])) sorted.emplace_back(column.x[i], i);
  }
  std::sort(sorted.begin(), sorted.end());
  const std::size_t n = sorted.size();
  column.size = 1;
  column.knots = {0, 0};
  if (n == 0) return;
  const double range = sorted[n - 1].first - sorted[0].first;
  if (range < 1 && is_rounding(range, sorted[0].first)) return;

  std::vector<double>& knots = column.knots = edges_of(data, sorted, column);
  column.size += static_cast<Index>(knots.size());
  const double low = sorted[n / 100].first;
  const double high = sorted[n - 1 - n / 100].first;
  const double middle = high > low ? high - low : range;
  const auto round_up = [&](double value) {
    if (column.scale == Scale::kWhole && !is_time(value, column.scale))
      return std::ceil(value);
    return !(middle > 0) ? value
                         : roundest(value, value + middle / 50, column.scale);
  };
  const double reach = kStrayRanges * middle;
  const double lowest = 0 - round_up(-std::max(sorted[0].first, low - reach));
  const double highest = round_up(std::min(sorted[n - 1].first, high + reach));
  knots.insert(knots.begin(), lowest);
  knots.push_back(highest);
  column.typical = round_up(sorted[(n - 1) / 2].first);
  const double width = highest - lowest;
  if (std::isnormal(1 / width) && !is_rounding(width, lowest))
    column.unit = 1 / width;
}

void bin_levels(BinnedColumn& column) {
  std::vector<Index> counts(column.levels + 1);
  for (double& code : column.x) {
    if (code < 1 || code > column.levels) code = 0;
    if (code > 0) ++counts[static_cast<Index>(code)];
  }
  std::vector<Index> codes = sequence(counts.size());
  std::stable_sort(codes.begin(), codes.end(),
                   [&](Index a, Index b) { return counts[a] > counts[b]; });
  column.code_bins.assign(counts.size(), kRareBin);
  for (; column.size <= kRareBin && counts[codes[column.size]] > 0;
       ++column.size)
    column.code_bins[codes[column.size]] = column.size;
}

// Finds near rows by a distance between bins, so that outliers do not matter.
class Neighbours {
 public:
  Neighbours(const DistillationData& data, const std::vector<double>& relevance)
      : data_(data), columns_(largest(relevance, kMostCompared)) {
    for (const Index j : columns_) {
      const BinnedColumn& column = data.columns[j];
      weights_.push_back(std::sqrt(relevance[j]));
      steps_.push_back(column.is_category() ? kFar : 1.0 / column.size);
    }
  }

  // The nearest of some random rows, which takes no longer for more rows.
  Index near(Index position, Index tries, Random& random) const {
    Index best = position;
    double least = kInfinity;
    for (Index k = 0; k < tries; ++k) {
      const Index other = random.below(data_.real);
      const double gap = distance(position, other);
      if (other == position || !clearly_above(least, gap)) continue;
      least = gap;
      best = other;
    }
    return best;
  }

 private:
  static constexpr double kFar = 0.5;

  double distance(Index a, Index b) const {
    double sum = 0;
    for (std::size_t k = 0; k < columns_.size(); ++k) {
      const auto& bins = data_.columns[columns_[k]].bins;
      const double gap =
          std::min(std::abs(bins[a] - bins[b]) * steps_[k], kFar);
      sum += weights_[k] * gap * gap;
    }
    return sum;
  }

  const DistillationData& data_;
  std::vector<Index> columns_;
  std::vector<double> weights_;
  std::vector<double> steps_;
};

// A value `share` of the way from one to another. A column of few values gets
// no new ones.
double between(const BinnedColumn& column, double from, double to,
               double share) {
  const double x = from + share * (to - from);
  if (column.is_category() || !std::isfinite(x)) return share < 0.5 ? from : to;
  if (column.few.empty()) {
    return std::clamp(x, std::min(from, column.knots.front()),
                      std::max(from, column.knots.back()));
  }
  const auto above =
      std::lower_bound(column.few.begin(), column.few.end() - 1, x);
  const bool below = above != column.few.begin() && x - above[-1] < *above - x;
  return below ? above[-1] : *above;
}

}  // namespace

Index BinnedColumn::bin_of(double value) const {
  if (std::isnan(value)) return kMissingBin;
  if (is_category()) return code_bins[static_cast<Index>(value)];
  const auto edges = knots.begin() + 1;
  return static_cast<Index>(std::lower_bound(edges, knots.end() - 1, value) -
                            edges);
}

std::vector<int> BinnedColumn::codes_in(BinSet set) const {
  std::vector<int> codes;
  for (std::size_t code = 1; code < code_bins.size(); ++code) {
    if (holds(set, code_bins[code])) codes.push_back(static_cast<int>(code));
  }
  return codes;
}

DistillationData::DistillationData(const Sample& sample, const Likelihood& loss,
                                   const Workers& workers)
    : likelihood(loss), columns(sample.table().width()) {
  const std::vector<RealRow> rows = canonical_rows(sample);
  real = static_cast<Index>(rows.size());
  set_folds(*this, sample.table().groups, rows);
  set_targets(*this, sample, rows);
  test_w = test_weights(w);
  workers.for_values(rows.size() * width()).for_each(width(), [&](Index j) {
    workers.monitor().check();
    BinnedColumn& column = columns[j];
    static_cast<Column&>(column) = sample.table().columns[j];
    for (const RealRow& one : rows) column.x.push_back(column.values[one.row]);
    if (column.is_category()) {
      bin_levels(column);
    } else {
      bin_numbers(*this, column);
    }
    for (const double x : column.x) {
      column.bins.push_back(column.bin_of(x));
      column.has_missing |= std::isnan(x);
    }
  });
}

void DistillationData::add_synthetic_rows(Index count,
                                          const std::vector<double>& relevance,
                                          const Workers& workers) {
  const Neighbours neighbours(*this, relevance);
  const Index tries = std::clamp<Index>(real / kRowsPerTry, 3, kMostTries);
  w.resize(real + count);
  targets.resize(at(size()));
  for (BinnedColumn& column : columns) {
    column.x.resize(size());
    column.bins.resize(size());
  }
  for (Index k = 0; k < count; ++k) {
    if (k % 256 == 0) workers.monitor().check();
    Random random(k + 1);
    const Index base = k % real;
    const Index other = neighbours.near(base, tries, random);
    // Half the rows lie on the line to the neighbour, and half in the box.
    const auto share = [&](double reach) {
      return (reach + kBackReach) * random.uniform() - kBackReach;
    };
    const double shared = share(kReach);
    const bool apart = random.uniform() < 0.5;
    w[real + k] = w[base];
    for (BinnedColumn& column : columns) {
      const double own = column.is_category() ? random.uniform()
                         : apart              ? share(1)
                                              : shared;
      const double x = between(column, column.x[base], column.x[other], own);
      column.x[real + k] = x;
      column.bins[real + k] = column.bin_of(x);
    }
  }
}

std::vector<Index> rank_bins(const std::vector<Index>& bins,
                             const std::vector<double>& keys) {
  std::vector<double> raised;
  raised.reserve(bins.size());
  // Keys that should be 0 would else be ranked by their errors.
  for (const Index bin : bins) raised.push_back(keys[bin] + 100);
  std::vector<Index> order = largest(raised, bins.size());
  for (Index& place : order) place = bins[place];
  return order;
}

}  // namespace cartreg
