// A split is worth little for its own step, which a term could give, and much
// for the terms that it lets differ between its sides. So each is judged by the
// best steps that it would open in other columns, from coarse two-way tables.
#include "core/search/guided/split_search.h"

#include <algorithm>
#include <array>
#include <functional>

namespace cartreg {
namespace {

constexpr Index kMostPaired = 14;  // columns
// A split counts the gains in its two best columns, and these shares of its own
// step's gain and of its third-best column's.
constexpr double kStepShare = 0.5;
constexpr double kThirdShare = 0.5;

inline constexpr Index kCoarse = 8;
using Margin = std::array<Pair, kCoarse>;
using TwoWay = std::array<Margin, kCoarse>;

// Bins that are in neither set go with the larger side.
Split split_of(const DistillationData& data, Index j, BinSet left, BinSet right,
               bool left_larger) {
  const BinnedColumn& column = data.columns[j];
  Split split;
  split.column = j;
  split.missing_left =
      holds(left | right, kMissingBin) ? holds(left, kMissingBin) : left_larger;
  left &= ~only(kMissingBin);
  right &= ~only(kMissingBin);
  if (column.is_category() && left != 0 && right != 0) {
    split.levels_left = !left_larger;
    split.levels = column.codes_in(left_larger ? right : left);
  } else if (left == 0 || right == 0) {
    split.threshold = kInfinity;
    split.missing_left = false;
  } else {
    Index first = 0;
    while (!holds(right, first)) ++first;
    Index last = first;
    while (!holds(left, last)) --last;
    split.threshold = column.knots[(last + 1 + first) / 2];
  }
  return split;
}

// A column's bins in one leaf, in a few groups of about equal size.
struct Grouping {
  Grouping(const Student& student, const Branch& leaf, Index j) {
    const DistillationData& data = student.data;
    const BinnedColumn& column = data.columns[j];
    std::array<Index, kBins> counts{};
    for (Index i = 0; i < leaf.real; ++i) ++counts[column.bins[leaf.rows[i]]];
    std::vector<Index> order = sequence(kBins);
    if (column.is_category()) {
      std::vector<double> means(kBins);
      for (Index i = 0; i < leaf.real; ++i) {
        const std::size_t at = data.at(leaf.rows[i]);
        const Index bin = column.bins[leaf.rows[i]];
        means[bin] += data.targets[at] / counts[bin];
      }
      order = rank_bins(order, means);
    }
    const Index rows = std::max<Index>(leaf.real, 1);
    Index before = 0;
    for (const Index bin : order) {
      const Index g = std::min<Index>(
          kCoarse - 1, kCoarse * (before + counts[bin] / 2) / rows);
      group[bin] = g;
      before += counts[bin];
      real[g] += counts[bin];
      if (counts[bin] > 0) bins[g] |= only(bin);
    }
  }

  std::array<std::uint8_t, kBins> group{};
  std::array<BinSet, kCoarse> bins{};  // that have real rows
  std::array<Index, kCoarse> real{};
};

Pair sum_of(const Margin& margin) {
  return std::accumulate(margin.begin(), margin.end(), Pair{});
}

double best_step(const Margin& margin, double prior) {
  const Pair all = sum_of(margin);
  Pair left{};
  double most = 0;
  for (const Pair sums : margin) {
    left += sums;
    most =
        std::max(most, step_gain(left, prior) + step_gain(all - left, prior));
  }
  return most - step_gain(all, prior);
}

struct LeafSplit {
  double gain = 0;
  Split split = {};
};

class LeafSearch {
 public:
  LeafSearch(const Student& student, Index node,
             const std::vector<Index>& columns)
      : student_(student),
        node_(node),
        leaf_(student.branches[node]),
        columns_(columns),
        width_(columns.size()),
        steps_(width_ * kCoarse),
        opened_(width_ * kCoarse,
                std::vector<double>(std::max<std::size_t>(width_, 3))) {
    for (const Index j : columns) groupings_.emplace_back(student, leaf_, j);
    for (Index k = 0; k < student.data.scores(); ++k) add_gains(k);
  }

  LeafSplit best(const TriedSplits& tried) {
    LeafSplit found;
    for (std::size_t a = 0; a < width_; ++a) {
      const Index j = columns_[a];
      if (student_.data.columns[j].direction != 0 ||
          tried.count({node_, j}) > 0)
        continue;
      const Grouping& grouping = groupings_[a];
      const BinSet all = std::accumulate(grouping.bins.begin(),
                                         grouping.bins.end(), BinSet{0});
      Index real = 0;
      BinSet left = 0;
      for (Index g = 0; g < kCoarse; ++g) {
        real += grouping.real[g];
        left |= grouping.bins[g];
        if (std::min(real, leaf_.real - real) < student_.fewest_in_leaf())
          continue;
        std::vector<double>& opened = opened_[a * kCoarse + g];
        std::sort(opened.begin(), opened.end(), std::greater<>());
        const double gain = kStepShare * steps_[a * kCoarse + g] + opened[0] +
                            opened[1] + kThirdShare * opened[2];
        if (clearly_above(gain, found.gain))
          found = {gain, split_of(student_.data, j, left, all & ~left,
                                  2 * real >= leaf_.real)};
      }
    }
    return found;
  }

 private:
  // The table of columns a >= b is at a * width_ + b.
  std::vector<TwoWay> tabulate(Index score) const {
    const DistillationData& data = student_.data;
    std::vector<TwoWay> tables(width_ * width_);
    std::vector<std::uint8_t> groups(width_);
    student_.monitor.check();
    for (const Index i : leaf_.rows) {
      const Pair sums = student_.derivatives[data.at(i) + score];
      for (std::size_t a = 0; a < width_; ++a) {
        const std::size_t g = groups[a] =
            groupings_[a].group[data.columns[columns_[a]].bins[i]];
        TwoWay* table = &tables[a * width_];
        for (std::size_t b = 0; b <= a; ++b) table[b][g][groups[b]] += sums;
      }
    }
    return tables;
  }

  void add_gains(Index score) {
    const std::vector<TwoWay> tables = tabulate(score);
    double curvature = 0;
    for (const Margin& margin : tables[0]) curvature += sum_of(margin)[1];
    const double prior = curvature / leaf_.real;  // one real row
    for (std::size_t a = 0; a < width_; ++a) {
      for (std::size_t b = 0; b < width_; ++b) {
        TwoWay below{};
        for (Index g = 0; g < kCoarse; ++g) {
          for (Index h = 0; h < kCoarse; ++h) {
            below[g][h] = (a >= b ? tables[a * width_ + b][g][h]
                                  : tables[b * width_ + a][h][g]) +
                          (g > 0 ? below[g - 1][h] : Pair{});
          }
        }
        const Margin& all = below.back();
        const double unsplit = best_step(all, prior);
        for (Index g = 0; g + 1 < kCoarse; ++g) {
          if (groupings_[a].real[g] == 0) continue;
          Margin above;
          for (Index h = 0; h < kCoarse; ++h) above[h] = all[h] - below[g][h];
          if (a == b) {
            steps_[a * kCoarse + g] += step_gain(sum_of(below[g]), prior) +
                                       step_gain(sum_of(above), prior) -
                                       step_gain(sum_of(all), prior);
          } else if (student_.data.columns[columns_[b]].regressor) {
            opened_[a * kCoarse + g][b] +=
                best_step(below[g], prior) + best_step(above, prior) - unsplit;
          }
        }
      }
    }
  }

  const Student& student_;
  Index node_;
  const Branch& leaf_;
  const std::vector<Index>& columns_;
  std::size_t width_;
  std::vector<Grouping> groupings_;
  // By column and cut: its own gain, and what it opens in each other column.
  std::vector<double> steps_;
  std::vector<std::vector<double>> opened_;
};

// For each bin of a node's split, how much more its rows would lose on the left
// than on the right. `sides` has the scores that each branch would give them.
std::array<double, kBins> leftward_losses(
    const Student& student, Index node,
    std::array<std::vector<double>, 2>& sides) {
  const DistillationData& data = student.data;
  const Branch& branch = student.branches[node];
  const BinnedColumn& column = data.columns[branch.split.column];
  for (const Index side : {0, 1}) {
    sides[side].assign(student.scores.size(), 0);
    student.add_scores(branch.left + side, branch.rows, sides[side]);
  }
  std::array<double, kBins> losses{};
  for (const Index i : branch.rows) {
    const std::size_t at = data.at(i);
    const Index own = branch.split.goes_left(column.x[i]) ? 0 : 1;
    for (std::size_t k = at; k < at + data.scores(); ++k) {
      sides[1 - own][k] += student.scores[k] - sides[own][k];
      sides[own][k] = student.scores[k];
    }
    losses[column.bins[i]] +=
        data.w[i] * (data.likelihood.loss(&sides[0][at], &data.targets[at]) -
                     data.likelihood.loss(&sides[1][at], &data.targets[at]));
  }
  return losses;
}

// The best split of a node's own column, and what it saves.
LeafSplit best_move(const Student& student, const Branch& branch,
                    const std::array<double, kBins>& losses) {
  const BinnedColumn& column = student.data.columns[branch.split.column];
  std::array<Index, kBins> counts{};
  BinSet all = 0;
  BinSet old = 0;
  for (Index r = 0; r < branch.real; ++r) {
    const Index i = branch.rows[r];
    if (counts[column.bins[i]]++ > 0) continue;
    all |= only(column.bins[i]);
    if (branch.split.goes_left(column.x[i])) old |= only(column.bins[i]);
  }
  std::vector<BinSet> tried;
  const BinSet missing = losses[kMissingBin] < 0 ? only(kMissingBin) : 0;
  if (column.is_category()) {
    tried.push_back(0);
    for (Index bin = 0; bin < kBins; ++bin) {
      if (losses[bin] < (holds(old, bin) ? 1e-9 : -1e-9)) tried[0] |= only(bin);
    }
  } else {
    for (Index bin = 1; bin < column.size; ++bin)
      tried.push_back((only(bin) - 1) | missing);
  }
  LeafSplit found;
  for (BinSet left : tried) {
    left &= all;
    const BinSet right = all & ~left;
    double gain = 0;
    Index real = 0;
    for (Index bin = 0; bin < kBins; ++bin) {
      if (holds(left ^ old, bin))
        gain += holds(old, bin) ? losses[bin] : -losses[bin];
      if (holds(left, bin)) real += counts[bin];
    }
    if (std::min(real, branch.real - real) >= student.fewest_in_leaf() &&
        (left & ~only(kMissingBin)) != 0 && clearly_above(gain, found.gain))
      found = {gain, split_of(student.data, branch.split.column, left, right,
                              2 * real >= branch.real)};
  }
  return found;
}

}  // namespace

void add_splits(Student& student, const std::vector<Index>& columns,
                Index count, double penalty, TriedSplits& tried) {
  if (count == 0 || columns.empty()) return;
  std::vector<Index> paired = columns;
  paired.resize(std::min<std::size_t>(columns.size(), kMostPaired));
  const std::vector<Index> nodes = student.nodes();
  std::vector<Split> splits(nodes.size());
  std::vector<double> gains(nodes.size());
  for (std::size_t k = 0; k < nodes.size(); ++k) {
    const Branch& branch = student.branches[nodes[k]];
    if (!branch.is_leaf() || branch.real < 2 * student.fewest_in_leaf() ||
        !student.settings.may_split(branch.real, branch.depth))
      continue;
    LeafSplit found = LeafSearch(student, nodes[k], paired).best(tried);
    gains[k] = found.gain;
    splits[k] = std::move(found.split);
  }
  for (const Index k : largest(gains, count)) {
    if (gains[k] <= penalty) break;
    tried.emplace(nodes[k], splits[k].column);
    student.split(nodes[k], splits[k]);
    if (!student.is_legal(nodes[k])) student.collapse(nodes[k]);
  }
}

void move_cuts(Student& student, double penalty) {
  std::array<std::vector<double>, 2> sides;
  for (const Index node : student.nodes()) {
    Branch& branch = student.branches[node];
    if (branch.is_leaf()) continue;
    LeafSplit move =
        best_move(student, branch, leftward_losses(student, node, sides));
    if (move.gain <= penalty / 10) continue;
    std::swap(branch.split, move.split);
    student.route(node);
    if (!student.is_legal(node)) {
      std::swap(branch.split, move.split);
      student.route(node);
    }
    const DistillationData& data = student.data;
    for (const Index side : {0, 1}) {
      for (const Index i : student.branches[branch.left + side].rows)
        std::copy_n(&sides[side][data.at(i)], data.scores(),
                    &student.scores[data.at(i)]);
    }
  }
  auto& terms = student.terms;
  const auto lacks_rows = [&](const NodeTerm& term) {
    return term.node != 0 && !student.supports(term);
  };
  terms.erase(std::remove_if(terms.begin(), terms.end(), lacks_rows),
              terms.end());
  student.update();
}

}  // namespace cartreg
