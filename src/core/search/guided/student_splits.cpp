#include "core/search/guided/student_splits.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "core/tree/cut_point.h"

namespace cartreg {
namespace {

// A new split is sought between so many coarse bins of each column.
constexpr Index kCoarseBins = 8;
constexpr Index kEnoughRows = 1500;  // to judge a new split by

// Some rows, and the sum of a number that each has.
struct BinSums {
  void add(const BinSums& other) {
    weight += other.weight;
    sum += other.sum;
    real_weight += other.real_weight;
    real_rows += other.real_rows;
  }

  double weight = 0;
  double sum = 0;
  double real_weight = 0;
  Index real_rows = 0;
};

// One column of a node's rows: its bins, in the order in which they are cut.
class ColumnHistogram {
 public:
  // `amounts` are in the order of the node's rows, and already weighted.
  ColumnHistogram(const StudentSettings& setup, Index column,
                  const StudentNode& branch, const std::vector<double>& amounts)
      : setup_(&setup), column_(column) {
    const DistillationData& data = setup.data;
    for (std::size_t i = 0; i < branch.positions.size(); ++i) {
      const Index position = branch.positions[i];
      BinSums& sums = sums_[data.bins_of(position)[column]];
      sums.weight += data.w[position];
      sums.sum += amounts[i];
      if (i >= branch.real_rows) continue;
      sums.real_weight += data.w[position];
      ++sums.real_rows;
    }
    for (Index bin = 0; bin < kBins; ++bin) {
      all_.add(sums_[bin]);
      if (bin != kMissingBin && sums_[bin].weight > 0) order_.push_back(bin);
    }
    if (!data.columns[column].category) return;
    // Levels with steps of their own tie at a mean residual of 0. The response
    // is standardised, so a fixed grid hides the rounding.
    const auto key = [&](Index bin) {
      return std::round(sums_[bin].sum / sums_[bin].weight * 0x1p24);
    };
    std::stable_sort(order_.begin(), order_.end(),
                     [&](Index a, Index b) { return key(a) < key(b); });
  }

  Index column() const { return column_; }
  Index size() const { return static_cast<Index>(order_.size()); }
  Index bin(Index k) const { return order_[k]; }
  const BinSums& operator[](Index k) const { return sums_[order_[k]]; }
  const BinSums& missing() const { return sums_[kMissingBin]; }
  const BinSums& all() const { return all_; }

  // Calls visit(count, missing_left, left) for each legal way to send the first
  // `count` bins left.
  template <class Visit>
  void each_cut(Visit&& visit) const {
    for (int way = 0; way < (missing().weight > 0 ? 2 : 1); ++way) {
      BinSums left = way == 1 ? missing() : BinSums{};
      for (Index k = 0; k < size(); ++k) {
        left.add((*this)[k]);
        if (setup_->allows_child(left.real_rows, left.real_weight) &&
            setup_->allows_child(all_.real_rows - left.real_rows,
                                 all_.real_weight - left.real_weight))
          visit(k + 1, way == 1, left);
      }
    }
  }

  Split split(Index count, bool missing_left) const {
    const BinnedColumn& column = setup_->data.columns[column_];
    Split split;
    split.column = column_;
    split.missing_left = missing_left;
    if (count == size()) {
      split.threshold = kInfinity;
    } else if (!column.category) {
      split.threshold = column.edges[(bin(count - 1) + bin(count) - 1) / 2];
    } else {
      BinSet left = 0;
      for (Index k = 0; k < count; ++k) left |= only(bin(k));
      split.levels = column.codes_in(left);
      split.levels_left = true;
    }
    return split;
  }

 private:
  const StudentSettings* setup_;
  Index column_;
  std::array<BinSums, kBins> sums_{};
  BinSums all_;
  std::vector<Index> order_;
};

// A histogram's bins joined into a few of like weight, with their products.
struct CoarseBins {
  CoarseBins(const ColumnHistogram& histogram, Index length) {
    double rest = histogram.all().weight - histogram.missing().weight;
    double weight = 0;
    for (Index k = 0; k < histogram.size(); ++k) {
      of_bin[histogram.bin(k)] = static_cast<Index>(ends.size());
      weight += histogram[k].weight;
      const auto left = static_cast<Index>(kCoarseBins - ends.size());
      if (k + 1 < histogram.size() &&
          (left == 1 || (histogram.size() - k > left && weight * left < rest)))
        continue;
      ends.push_back(k + 1);
      rest -= std::exchange(weight, 0);
    }
    of_bin[kMissingBin] = static_cast<Index>(ends.size());
    products.assign(ends.size() + 1, CrossProducts(length));
  }

  std::array<Index, kBins> of_bin{};
  std::vector<Index> ends;              // counts of bins
  std::vector<CrossProducts> products;  // the missing rows' are last
};

double squared_error(const StudentTree& student, Index node, Index position) {
  const StudentSettings& setup = student.setup();
  while (!student[node].is_leaf()) {
    const StudentNode& branch = student[node];
    node = setup.goes_left(branch.split, position) ? branch.left : branch.right;
  }
  const double error =
      setup.data.y[position] - student[node].predict(setup.rows[position]);
  return error * error;
}

// The best cut of a number between any two values of the real rows.
Split finest_cut(const StudentSettings& setup, const StudentNode& branch,
                 const std::vector<double>& costs) {
  Split split = branch.split;
  const BinnedColumn& column = setup.data.columns[split.column];
  std::vector<std::pair<double, Index>> sorted;
  for (Index i = 0; i < costs.size(); ++i) {
    const double x = column.values[branch.positions[i]];
    if (!std::isnan(x)) sorted.emplace_back(x, i);
  }
  std::sort(sorted.begin(), sorted.end());
  const std::vector<double>& known = column.distinct;
  std::size_t best = 0;
  double least = kInfinity;
  double sum = 0;
  for (std::size_t k = 0, i = 0; k + 1 < known.size() && i < sorted.size();
       ++k) {
    const double middle = known[k] / 2 + known[k + 1] / 2;
    for (; i < sorted.size() && sorted[i].first <= middle; ++i)
      sum += costs[sorted[i].second];
    if (i == 0 || !clearly_above(least, sum)) continue;
    least = sum;
    best = k + 1;
  }
  if (best > 0)
    split.threshold = cut_point(known[best - 1], known[best], column.scale,
                                setup.settings.digits);
  return split;
}

}  // namespace

ScoredSplit best_split(const StudentTree& student, Index node,
                       const std::vector<Index>& columns, Monitor& monitor) {
  const StudentSettings& setup = student.setup();
  const DistillationData& data = setup.data;
  const StudentNode& branch = student[node];
  if (!setup.settings.may_split(branch.real_rows, branch.depth) ||
      branch.selection.cost(student.penalty()) <= setup.leaf_penalty)
    return {};
  std::vector<double> residuals;
  residuals.reserve(branch.positions.size());
  for (const Index position : branch.positions)
    residuals.push_back(
        data.w[position] *
        (data.y[position] - branch.predict(setup.rows[position])));
  const Index length = setup.rows.length();
  std::vector<ColumnHistogram> histograms;
  std::vector<CoarseBins> coarse;
  for (const Index column : columns) {
    monitor.check();
    coarse.emplace_back(
        histograms.emplace_back(setup, column, branch, residuals), length);
  }

  // A large node is judged by some of its rows.
  const std::size_t stride =
      1 + branch.positions.size() / std::max(kEnoughRows, data.real / 2);
  CrossProducts one(length);
  CrossProducts all(length);
  for (std::size_t i = 0; i < branch.positions.size(); i += stride) {
    if (i / stride % 4096 == 0) monitor.check();
    const Index position = branch.positions[i];
    one.set(setup.rows[position],
            data.w[position] * static_cast<double>(stride));
    all.add(one);
    const std::uint8_t* bins = data.bins_of(position);
    for (std::size_t k = 0; k < columns.size(); ++k)
      coarse[k].products[coarse[k].of_bin[bins[columns[k]]]].add(one);
  }

  const auto cost = [&](const CrossProducts& products) {
    return ForwardSelection(products,
                            {ForwardSelection::kMostTerms, student.penalty()})
        .cost(student.penalty());
  };
  const double unsplit = cost(all);
  ScoredSplit best;
  CrossProducts right(length);
  for (std::size_t k = 0; k < columns.size(); ++k) {
    std::vector<CrossProducts>& sums = coarse[k].products;
    const std::vector<Index>& ends = coarse[k].ends;
    for (std::size_t r = 1; r < ends.size(); ++r) sums[r].add(sums[r - 1]);
    histograms[k].each_cut([&](Index count, bool missing_left, const BinSums&) {
      const auto end = std::find(ends.begin(), ends.end(), count);
      if (end == ends.end()) return;
      one = sums[end - ends.begin()];
      if (missing_left) one.add(sums.back());
      right.set_difference(all, one);
      const double gain = unsplit - cost(one) - cost(right);
      if (clearly_above(gain, best.gain))
        best = {histograms[k].split(count, missing_left), gain};
    });
  }
  return best;
}

bool improve_split(StudentTree& student, Index node, bool finely) {
  const StudentSettings& setup = student.setup();
  const StudentNode& branch = student[node];
  if (finely && !std::isfinite(branch.split.threshold)) return false;
  // What each row loses by going left.
  std::vector<double> costs;
  costs.reserve(branch.positions.size());
  for (const Index position : branch.positions) {
    costs.push_back(setup.data.w[position] *
                    (squared_error(student, branch.left, position) -
                     squared_error(student, branch.right, position)));
  }
  const auto cost_of = [&](const Split& split) {
    double sum = 0;
    for (std::size_t i = 0; i < costs.size(); ++i)
      sum += setup.goes_left(split, branch.positions[i]) ? costs[i] : 0;
    return sum;
  };
  double least = cost_of(branch.split) - setup.term_penalty / 16;
  if (finely) {
    const Split split = finest_cut(setup, branch, costs);
    return cost_of(split) < least && student.move(node, split);
  }
  std::optional<Split> best;
  for (const Index column : setup.columns) {
    const ColumnHistogram histogram(setup, column, branch, costs);
    histogram.each_cut(
        [&](Index count, bool missing_left, const BinSums& left) {
          if (!clearly_above(least, left.sum)) return;
          least = left.sum;
          best = histogram.split(count, missing_left);
        });
  }
  return best && student.move(node, *best);
}

Split stored_split(const StudentSettings& setup, const Split& split,
                   const Positions& positions) {
  const DistillationData& data = setup.data;
  std::array<double, 2> weights{};  // right, and then left
  std::array<std::vector<int>, 2> codes;
  bool missing = false;
  for (const Index position : positions) {
    const double x = data.columns[split.column].values[position];
    const int side = split.goes_left(x) ? 1 : 0;
    if (position < data.real) weights[side] += data.w[position];
    if (std::isnan(x)) {
      missing = true;
    } else if (!split.levels.empty()) {
      codes[side].push_back(static_cast<int>(x));
    }
  }
  Split tidy = split;
  const bool left_is_larger = heavier(weights[1], weights[0]);
  if (!missing) tidy.missing_left = left_is_larger;
  if (split.levels.empty()) return tidy;
  // The smaller child's levels are listed, unless it has only missing values.
  tidy.levels_left = left_is_larger ? codes[0].empty() : !codes[1].empty();
  tidy.levels = std::move(codes[tidy.levels_left ? 1 : 0]);
  std::sort(tidy.levels.begin(), tidy.levels.end());
  tidy.levels.erase(std::unique(tidy.levels.begin(), tidy.levels.end()),
                    tidy.levels.end());
  return tidy;
}

}  // namespace cartreg
