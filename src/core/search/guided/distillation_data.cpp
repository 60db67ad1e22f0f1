#include "core/search/guided/distillation_data.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/leaf/equations.h"
#include "core/leaf/features.h"
#include "core/loss/squared.h"
#include "core/search/guided/random.h"
#include "core/tree/cut_point.h"

namespace cartreg {
namespace {

constexpr Index kMostCompared = 16;  // columns in a distance
constexpr double kReach = 0.6;       // of the way to a neighbour
constexpr double kStrayRanges = 1e5;

using Sorted = std::vector<std::pair<double, Index>>;  // values and positions

// How many of the rows lie below the cut that parts their responses best.
std::size_t best_cut(const DistillationData& data, const Sorted& sorted) {
  double weight = 0;
  double sum = 0;
  for (const auto& row : sorted) {
    weight += data.w[row.second];
    sum += data.w[row.second] * data.y[row.second];
  }
  std::size_t best = 0;
  double most = 0;
  double left = 0;
  double excess = 0;
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    const Index position = sorted[i - 1].second;
    left += data.w[position];
    excess += data.w[position] * (data.y[position] - sum / weight);
    const double gain = excess * excess / (left * (weight - left));
    if (sorted[i - 1].first == sorted[i].first || !clearly_above(gain, most))
      continue;
    most = gain;
    best = i;
  }
  return best;
}

Sorted sort_known(const std::vector<double>& values) {
  Sorted sorted;
  for (Index i = 0; i < values.size(); ++i) {
    if (!std::isnan(values[i])) sorted.emplace_back(values[i], i);
  }
  std::sort(sorted.begin(), sorted.end());
  return sorted;
}

// The teacher blurs a step inside a bin, so the best cut is always an edge.
void bin_numbers(const DistillationData& data, const Sorted& sorted,
                 BinnedColumn& column, int digits) {
  const double range =
      sorted.empty() ? kNaN : sorted.back().first - sorted[0].first;
  if (range < 1 && is_rounding(range, sorted[0].first)) {
    column.distinct = {sorted[0].first};
    return;
  }
  for (const auto& row : sorted) {
    if (column.distinct.empty() || row.first > column.distinct.back())
      column.distinct.push_back(row.first);
  }
  const bool few = column.distinct.size() <= kMissingBin;
  const std::size_t best = best_cut(data, sorted);
  for (std::size_t i = 1, start = 0; i < sorted.size(); ++i) {
    const double below = sorted[i - 1].first;
    const std::size_t bins =
        kMissingBin - column.edges.size() - (i < best ? 1 : 0);
    const bool full = (i - start) * bins >= sorted.size() - start;
    if (below == sorted[i].first || !(few || full || i == best)) continue;
    column.edges.push_back(
        cut_point(below, sorted[i].first, column.scale, digits));
    start = i;
  }
}

// One over the range of the values, or 0 if the column gets no slope. The range
// omits strays, beside which the others would have no variance: infinite
// values, and any far beyond the middle 98%. A slope takes those to its
// equation's limit, so a column of which more than 1% is infinite gets none.
double slope_unit(const Sorted& sorted, std::size_t rows) {
  if (sorted.empty()) return 0;
  const double low = sorted[sorted.size() / 100].first;
  const double high = sorted[sorted.size() - 1 - sorted.size() / 100].first;
  const double reach = high > low ? kStrayRanges * (high - low) : kInfinity;
  Bounds range{kInfinity, -kInfinity};
  std::size_t infinite = 0;
  for (const auto& [x, position] : sorted) {
    if (std::isinf(x)) {
      ++infinite;
    } else if (x >= low - reach && x <= high + reach) {
      range = {std::min(range.lower, x), std::max(range.upper, x)};
    }
  }
  const double width = range.upper - range.lower;
  if (100 * infinite > rows || is_rounding(width, range.lower)) return 0;
  return 1 / width;
}

// Returns how many levels are common enough for a step. They come first.
Index bin_levels(BinnedColumn& column, Index levels) {
  std::vector<Index> counts(levels + 1);
  for (double& code : column.values) {
    if (std::isnan(code)) continue;
    if (code < 1 || code > levels) {
      code = 0;
    } else {
      ++counts[static_cast<Index>(code)];
    }
  }
  std::vector<Index> codes = sequence(counts.size());
  std::stable_sort(codes.begin(), codes.end(),
                   [&](Index a, Index b) { return counts[a] > counts[b]; });
  column.code_bins.assign(counts.size(), kRareBin);
  Index common = 0;
  for (Index bin = 0; bin < kRareBin && counts[codes[bin]] > 0; ++bin) {
    column.code_bins[codes[bin]] = bin;
    if (counts[codes[bin]] >= kFewestInStep) ++common;
  }
  return common;
}

// Finds near rows by a distance between bins, so that outliers do not matter.
class Neighbours {
 public:
  Neighbours(const DistillationData& data, const std::vector<double>& relevance)
      : data_(data), columns_(largest(relevance, kMostCompared)) {
    for (const Index j : columns_) {
      const auto bins = static_cast<double>(data.columns[j].edges.size() + 1);
      weights_.push_back(std::sqrt(relevance[j]));
      steps_.push_back(data.columns[j].category ? kFar : 1 / bins);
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
      const int apart =
          data_.bins_of(a)[columns_[k]] - data_.bins_of(b)[columns_[k]];
      const double gap = std::min(std::abs(apart) * steps_[k], kFar);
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
  if (column.category || !std::isfinite(x)) return share < 0.5 ? from : to;
  const std::vector<double>& known = column.distinct;
  if (known.size() > kMissingBin)
    return std::clamp(x, known.front(), known.back());
  return known[column.bin_of(x)];
}

}  // namespace

Index BinnedColumn::bin_of(double x) const {
  if (std::isnan(x)) return kMissingBin;
  if (category) return code_bins[static_cast<Index>(x)];
  return static_cast<Index>(std::lower_bound(edges.begin(), edges.end(), x) -
                            edges.begin());
}

std::vector<int> BinnedColumn::codes_in(BinSet set) const {
  std::vector<int> codes;
  for (std::size_t code = 1; code < code_bins.size(); ++code) {
    if (holds(set, code_bins[code])) codes.push_back(static_cast<int>(code));
  }
  return codes;
}

DistillationData::DistillationData(const Sample& sample, const Rows& rows,
                                   int digits, Monitor& monitor)
    : real(static_cast<Index>(rows.size())),
      columns(sample.table().width()),
      bins(rows.size() * columns.size()),
      unit(sample.units().response) {
  const Cases cases(sample, rows);
  const NodeRows all = cases.all();
  const auto [lowest, highest] = std::minmax_element(all.y, all.y + real);
  possible = possible_range({*lowest, *highest}, unit);

  const Summary summary = squared_summary(totals_of(all));
  centre = summary.value;
  if (summary.loss > 0) spread = std::sqrt(summary.loss / summary.weight);
  mean_weight = summary.weight / real;
  for (Index i = 0; i < real; ++i) {
    y.push_back((all.y[i] - centre) / spread);
    w.push_back(all.weight(i) / mean_weight);
  }

  for (Index j = 0; j < width(); ++j) {
    monitor.check();
    const Column& source = sample.table().columns[j];
    BinnedColumn& column = columns[j];
    column.scale = source.scale;
    column.category = source.scale == Scale::kCategory;
    column.regressor = source.regressor;
    for (const Index row : rows) column.values.push_back(source.values[row]);
    if (column.category) {
      const Index common = bin_levels(column, source.levels);
      // Of two levels, the rarer tells all.
      for (Index bin = source.levels == 2 ? 1 : 0; bin < common; ++bin)
        inputs.push_back({j, only(bin)});
    } else {
      const Sorted sorted = sort_known(column.values);
      bin_numbers(*this, sorted, column, digits);
      const double scale = slope_unit(sorted, real);
      if (std::isnormal(scale))
        inputs.push_back({j, 0, fill_value(all, j), scale});
    }
    for (Index i = 0; i < real; ++i)
      bins[std::size_t{i} * width() + j] = column.bin_of(column.values[i]);
  }
}

void DistillationData::add_synthetic_rows(Index count,
                                          const std::vector<double>& relevance,
                                          const Workers& workers) {
  const Neighbours neighbours(*this, relevance);
  const Index tries = std::clamp<Index>(real / 20, 2, 32);
  y.resize(real + count);
  w.resize(real + count);
  bins.resize(y.size() * columns.size());
  for (BinnedColumn& column : columns) column.values.resize(size());
  std::vector<Index> bases = sequence(real);
  Random(0).draw(bases, std::min(real, count));
  workers.for_each(count, [&](std::size_t k) {
    if (k % 256 == 0) workers.monitor().check();
    Random random(k + 1);
    const std::size_t position = real + k;
    const Index base = bases[k % real];
    const Index other = neighbours.near(base, tries, random);
    // Half the rows lie on the line to the neighbour, and half in the box.
    const double shared = kReach * random.uniform();
    const bool apart = random.uniform() < 0.5;
    w[position] = w[base];
    for (Index j = 0; j < width(); ++j) {
      BinnedColumn& column = columns[j];
      const double share = apart || column.category ? random.uniform() : shared;
      const double x =
          between(column, column.values[base], column.values[other], share);
      column.values[position] = x;
      bins[position * width() + j] = column.bin_of(x);
    }
  });
}

InputRows::InputRows(const DistillationData& data,
                     const std::vector<Input>& inputs,
                     const Positions& positions)
    : length_(static_cast<Index>(inputs.size()) + 2),
      values_(positions.size() * length_ + 1) {
  double* next = values_.data();
  for (const Index position : positions) {
    *next++ = 1;
    for (const Input& input : inputs) *next++ = data.value(input, position);
    *next++ = data.y[position];
  }
  *next = 0;  // the last row's padding
}

std::vector<Input> screen(const DistillationData& data,
                          const std::vector<Input>& inputs,
                          const Positions& positions, Index count,
                          Monitor& monitor) {
  if (inputs.size() <= count) return inputs;
  const std::size_t n = positions.size();
  std::vector<double> matrix((inputs.size() + 2) * n);
  for (std::size_t i = 0; i < n; ++i) {
    matrix[i] = std::sqrt(data.w[positions[i]]);
    matrix[matrix.size() - n + i] = matrix[i] * data.y[positions[i]];
  }
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    if (k % 256 == 0) monitor.check();
    for (std::size_t i = 0; i < n; ++i)
      matrix[(k + 1) * n + i] = matrix[i] * data.value(inputs[k], positions[i]);
  }
  const ForwardSelection selection(matrix, n, {count}, monitor);
  std::vector<Input> chosen;
  for (Index t = 0; t < selection.size(); ++t)
    chosen.push_back(inputs[selection.column(t) - 1]);
  return chosen;
}

}  // namespace cartreg
