#include "core/fit/cross_validate.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <stdexcept>
#include <utility>

#include "core/data/partition.h"
#include "core/tree/prune.h"

namespace cartreg {
namespace {

// With more folds, a tree that is needed again is grown again, so that memory
// does not depend on their number.
constexpr std::size_t kMostKeptWhole = 20;

// The share of the least error that the paired rule gives for a smaller tree.
constexpr double kMostExcess = 0.03;

// The losses e of some independent units with weights w. Their total has the
// variance sum w^2 (e - m)^2, where m is the mean loss. Tallies are merged by
// their means and never subtracted, so small losses survive beside large ones.
struct Tally {
  double total = 0;    // of w e
  double squares = 0;  // of w
  double mean = 0;     // of e, weighted by w^2
  double scatter = 0;  // about that mean

  void add(const Tally& other) {
    if (other.squares == 0) return;
    const double gap = other.mean - mean;
    const double share = other.squares / (squares + other.squares);
    total += other.total;
    scatter += other.scatter + gap * gap * squares * share;
    mean += gap * share;
    squares += other.squares;
  }

  double variance(double m) const {
    return scatter + squares * (mean - m) * (mean - m);
  }
};

// The sizes at which a node is a leaf, and the losses of its tests.
struct LeafRun {
  Index first;
  Index end;
  Tally tally;
};

// A run's tally is added to the few segments of a segment tree that cover it,
// and these are then pushed down. Most runs go on to the largest size, and need
// only a running sum.
std::vector<Tally> by_size(const std::vector<std::vector<LeafRun>>& runs,
                           std::size_t sizes) {
  std::vector<Tally> segments(2 * sizes);
  std::vector<Tally> sums(sizes);
  for (const std::vector<LeafRun>& some : runs) {
    for (const LeafRun& run : some) {
      if (run.end == sizes) {
        sums[run.first].add(run.tally);
        continue;
      }
      for (std::size_t first = sizes + run.first, end = sizes + run.end;
           first < end; first /= 2, end /= 2) {
        if (first % 2 == 1) segments[first++].add(run.tally);
        if (end % 2 == 1) segments[--end].add(run.tally);
      }
    }
  }
  for (std::size_t k = 2; k < 2 * sizes; ++k) segments[k].add(segments[k / 2]);
  for (std::size_t k = 1; k < sizes; ++k) sums[k].add(sums[k - 1]);
  for (std::size_t k = 0; k < sizes; ++k) sums[k].add(segments[sizes + k]);
  return sums;
}

double case_weight(const Sample& sample, Index row) {
  return sample.weight(row) / sample.cases(row);
}

// The held-out error at each size, gathered fold by fold.
class Curve {
 public:
  explicit Curve(std::size_t sizes) : rows_(sizes), folds_(sizes) {}

  void add(const Sample& sample, const Fold& fold,
           const std::vector<Tally>& by_size) {
    double weight = 0;
    for (const Test& test : fold.tests) {
      const double w = case_weight(sample, test.row);
      weight += test.cases * w;
      squares_ += test.cases * w * w;
    }
    for (std::size_t k = 0; k < rows_.size(); ++k) {
      const double total = by_size[k].total;
      rows_[k].add(by_size[k]);
      folds_[k].add({total, weight * weight, total / weight});
    }
    weight_ += weight;
  }

  // The errors, scaled to the weight of the whole sample.
  Validated read(const CrossValidation& plan) const {
    const double scale = plan.sample.total_weight() / weight_;
    const double repeats = rows_[0].squares / squares_;
    const double chance = chance_ratio(plan.folds);
    Validated curve;
    for (std::size_t k = 0; k < rows_.size(); ++k) {
      const double mean = rows_[k].total / weight_;
      const double by_row = rows_[k].variance(mean);
      const double by_fold = folds_[k].variance(mean) * repeats;
      const double variance = by_fold / chance > by_row ? by_fold : by_row;
      curve.error.push_back(scale * rows_[k].total);
      curve.standard_error.push_back(scale *
                                     std::sqrt(std::max(0.0, variance)));
    }
    return curve;
  }

 private:
  // The user's folds may be groups that err together, or may only deal the rows
  // out. They are taken as groups where the variance by fold, over that by row,
  // passes this. It is the 99.9% point of chi-squared, as Wilson and Hilferty
  // approximate it, with room for each fold's effect on the others' trees.
  static double chance_ratio(const Folds& folds) {
    const double degrees = static_cast<double>(folds.list.size()) - 1;
    if (!folds.grouped || degrees < 1) return kInfinity;
    const double v = 2 / (9 * degrees);
    return std::pow(1 - v + 3.09 * std::sqrt(v), 3) * (degrees + 1) / degrees;
  }

  std::vector<Tally> rows_;
  std::vector<Tally> folds_;
  double weight_ = 0;
  double squares_ = 0;
};

Sample training_part(const Sample& sample, const Fold& fold) {
  const bool listed = !fold.train.empty();
  if (sample.has_counts()) {
    std::vector<double> counts(sample.table().rows);
    for (const Index row : listed ? fold.train : sample.rows())
      counts[row] += sample.cases(row);
    if (!listed)
      for (const Test& test : fold.tests) counts[test.row] -= test.cases;
    return sample.recounted(counts);
  }
  if (listed) return sample.of(fold.train);
  Rows rows;
  rows.reserve(sample.rows().size());
  auto test = fold.tests.begin();
  for (const Index row : sample.rows()) {
    if (test != fold.tests.end() && test->row == row) {
      ++test;
    } else {
      rows.push_back(row);
    }
  }
  if (rows.empty()) throw std::invalid_argument("`folds` is not valid.");
  return sample.of(std::move(rows));
}

// The tree that is grown without one fold.
class FoldTree {
 public:
  FoldTree(const CrossValidation& plan, const Fold& fold,
           const Workers& workers)
      : plan_(plan),
        fold_(fold),
        part_(training_part(plan.sample, fold)),
        tree_(plan.grow(*part_, workers)) {
    const Sample& sample = plan.sample;
    const double weight = sample.total_weight();
    set_penalties(tree_, plan.unit * (tree_.nodes[0].weight / weight));
    // A deviance tree grown on zeros alone is one leaf. It takes the mean of
    // all rows, or its loss would swamp the differences between sizes.
    if (!plan.settings.loss->can_predict(tree_.nodes[0].value)) {
      double total = 0;
      for (const Index row : sample.rows())
        total += sample.weight(row) * sample.y(row);
      tree_.nodes[0].value = total / weight;
    }
    leaves_ =
        plan.settings.leaf_model->fitter(tree_, *part_, part_->rows(), workers);
    route();
  }

  void shrink(double strength, Monitor& monitor) {
    if (strength != strength_) leaves_->fit(tree_, strength, monitor);
    strength_ = strength;
  }

  // Fixes the strength, and frees the rows and the branches that no test needs.
  void trim() {
    leaves_.reset();
    part_.reset();
    for (Index i = 0; i < tree_.size(); ++i) {
      if (ranges_[i].size == 0) tree_.nodes[i].penalty = 0;
    }
    const std::vector<Index> into = prune(tree_, 0);
    for (Index i = 1; i < into.size(); ++i) {
      if (into[i] != into[i - 1]) ranges_[into[i]] = ranges_[i];
    }
    ranges_.resize(tree_.size());
    ranges_.shrink_to_fit();
    tree_.nodes.shrink_to_fit();
    tree_.equations.shrink_to_fit();
    tree_.shares.shrink_to_fit();
  }

  // The losses of the tests when the tree is pruned at each of the `probes`,
  // less any that they have at the penalty `baseline`.
  std::vector<Tally> tally(const std::vector<double>& probes,
                           const Workers& workers,
                           std::optional<double> baseline = {}) const {
    Buffer<double> bases(routed_.size(), 0);
    if (baseline)
      each_leaf(*baseline,
                [&](Index leaf, Index k) { bases[k] = loss(leaf, k); });
    const auto first_split = [&](const Node& node) {
      const auto is_leaf = [&](double cp) {
        return collapses(node.penalty, cp);
      };
      return static_cast<Index>(
          (node.is_leaf()
               ? probes.end()
               : std::partition_point(probes.begin(), probes.end(), is_leaf)) -
          probes.begin());
    };
    constexpr std::size_t kNodesPerTask = 4096;
    std::vector<std::vector<LeafRun>> runs((tree_.size() - 1) / kNodesPerTask +
                                           1);
    workers.for_each(runs.size(), [&](std::size_t task) {
      const auto first = static_cast<Index>(task * kNodesPerTask);
      const auto end = std::min<Index>(first + kNodesPerTask, tree_.size());
      Buffer<double> losses;
      Buffer<Index> split_from(end - first);
      for (Index i = first; i < end; ++i) {
        const Node& node = tree_.nodes[i];
        const Index from = i == 0 ? 0
                           : node.parent >= first
                               ? split_from[node.parent - first]
                               : first_split(tree_.nodes[node.parent]);
        const Index to = from == probes.size() ? from : first_split(node);
        split_from[i - first] = to;
        if (from < to && ranges_[i].size > 0)
          runs[task].push_back({from, to, tally_node(i, bases, losses)});
      }
    });
    return by_size(runs, probes.size());
  }

  // Writes the tests' predictions to a column, or to one for each class.
  void predict(double cp, double* to, std::size_t height) const {
    each_leaf(cp, [&](Index leaf, Index k) {
      const auto [row, test] = routed_[k];
      to[test] = tree_.predict(leaf, plan_.sample.table(), row);
      if (tree_.classes == 0) return;
      std::array<double, kMostClasses> shares;
      tree_.probabilities(leaf, plan_.sample.table(), row, shares.data());
      for (std::size_t c = 0; c < tree_.classes; ++c)
        to[c * height + test] = shares[c];
    });
  }

 private:
  struct Routed {
    Index row;
    Index test;
  };
  struct Range {
    Index first = 0;
    Index size = 0;
  };
  // A test's response, and its factors in a tally's `total` and `squares`.
  struct Scored {
    double y;
    double weight;
    double square;
  };

  // Puts the tests in order of their leaves, so that each node's are a range.
  void route() {
    for (const Test& test : fold_.tests)
      routed_.push_back({test.row, static_cast<Index>(routed_.size())});
    ranges_.resize(tree_.size());
    ranges_[0].size = static_cast<Index>(routed_.size());
    for (Index i = 0; i < tree_.size(); ++i) {
      const Node& node = tree_.nodes[i];
      const auto [first, size] = ranges_[i];
      if (node.is_leaf() || size == 0) continue;
      const double* x = plan_.sample.table().columns[node.split.column].values;
      Routed* tests = routed_.data() + first;
      Sides sides{Buffer<std::uint8_t>(size)};
      for (Index k = 0; k < size; ++k) {
        sides.left[k] = node.split.goes_left(x[tests[k].row]) ? 1 : 0;
        sides.left_count += sides.left[k];
      }
      sides.partition(tests);
      ranges_[i + 1] = {first, sides.left_count};
      ranges_[node.right] = {first + sides.left_count, size - sides.left_count};
    }
    scored_.reserve(routed_.size());
    for (const auto [row, k] : routed_) {
      const Test& test = fold_.tests[k];
      const double w = case_weight(plan_.sample, row);
      scored_.push_back({plan_.sample.y(row), test.cases * w,
                         test.cases * test.together * w * w});
    }
  }

  // Calls visit(leaf, k) with each of `routed_` and its leaf at this penalty.
  template <class Visit>
  void each_leaf(double cp, Visit&& visit) const {
    for (Index i = 0; i < tree_.size();) {
      const Node& node = tree_.nodes[i];
      if (!node.is_leaf() && !collapses(node.penalty, cp)) {
        ++i;
        continue;
      }
      for (Index k = 0; k < ranges_[i].size; ++k)
        visit(i, ranges_[i].first + k);
      i = tree_.branch_end(i);
    }
  }

  // A leaf of one number needs no trip to the test's row in the table.
  double loss(Index node, Index k) const {
    const LossFunction& loss = *plan_.settings.loss;
    return (tree_.classes == 0 && tree_.equations.empty()
                ? loss.row_loss(scored_[k].y, tree_.nodes[node].value)
                : loss.score_at(tree_, node, plan_.sample, routed_[k].row)) /
           plan_.score_unit;
  }

  // The mean is measured from one of the losses, so equal ones have no scatter.
  Tally tally_node(Index node, const Buffer<double>& bases,
                   Buffer<double>& losses) const {
    const auto [first, size] = ranges_[node];
    const Scored* tests = &scored_[first];
    losses.resize(size);
    for (Index k = 0; k < size; ++k)
      losses[k] = loss(node, first + k) - bases[first + k];
    Tally sum;
    for (Index k = 0; k < size; ++k) {
      sum.total += tests[k].weight * losses[k];
      sum.squares += tests[k].square;
      sum.mean += tests[k].square * (losses[k] - losses[0]);
    }
    sum.mean = losses[0] + sum.mean / sum.squares;
    for (Index k = 0; k < size; ++k)
      sum.scatter +=
          tests[k].square * (losses[k] - sum.mean) * (losses[k] - sum.mean);
    return sum;
  }

  const CrossValidation& plan_;
  const Fold& fold_;
  std::optional<Sample> part_;
  Tree tree_;
  std::unique_ptr<LeafFitter> leaves_;
  double strength_ = kNaN;  // that the leaves were last fitted with
  std::vector<Routed> routed_;
  std::vector<Scored> scored_;  // in the same order
  std::vector<Range> ranges_;   // of `routed_`, by node
};

// Errors this close are equal, so that the simpler model wins.
bool no_worse(double error, double than) { return error <= than * (1 + 1e-12); }

template <class Accepts>
std::size_t smallest_size(std::size_t largest, Accepts&& accepts) {
  std::size_t size = 0;
  while (size < largest && !accepts(size)) ++size;
  return size;
}

bool is_better(const Validated& curve, const Validated& than) {
  return !no_worse(than.error[than.size], curve.error[curve.size]);
}

class Validator {
 public:
  Validator(const CrossValidation& plan, const Workers& workers)
      : plan_(plan),
        workers_(workers),
        probes_(plan.cps.size(), kInfinity),
        trees_(plan.folds.list.size()) {
    for (std::size_t k = 1; k < probes_.size(); ++k)
      probes_[k] = std::sqrt(plan.cps[k - 1]) * std::sqrt(plan.cps[k]);
    // A tree that is not to be pruned is scored as each fold grows it.
    if (plan.rule == SizeRule::kLargest) probes_.back() = plan.cps.back();
  }

  Validated run() {
    Validated best = best_strength();
    if (plan_.rule == SizeRule::kOneStandardError) {
      const double limit =
          best.error[best.size] + best.standard_error[best.size];
      best.size = smallest_size(best.size, [&](std::size_t k) {
        return no_worse(best.error[k], limit);
      });
    } else if (plan_.rule == SizeRule::kPaired && best.size > 0) {
      probes_.resize(best.size + 1);
      best.size = paired_size(best.size, best.error[best.size]);
    }
    best.held_out = predictions(probes_[best.size]);
    return best;
  }

 private:
  using Tallies = std::vector<std::vector<Tally>>;  // by curve and size

  // Gathers what score(k, workers) gives for each fold. Folds run a few at a
  // time and are added in order, so that no sum depends on the threads.
  template <class Score>
  std::vector<Validated> gather(std::size_t count, const Workers& workers,
                                Score&& score) const {
    std::vector<Curve> curves(count, Curve(probes_.size()));
    std::vector<Tallies> batch;
    // A thread waits for the others only at the end of a batch.
    const std::size_t turns = probes_.size() * count < 1 << 14 ? 8 : 1;
    for (std::size_t first = 0; first < trees_.size(); first += batch.size()) {
      batch.resize(std::min(turns * workers.threads(), trees_.size() - first));
      workers.for_nodes(batch.size(), [&](std::size_t k, const Workers& team) {
        team.monitor().check();
        batch[k] = score(first + k, team);
      });
      for (std::size_t k = 0; k < batch.size(); ++k) {
        for (std::size_t c = 0; c < count; ++c)
          curves[c].add(plan_.sample, plan_.folds.list[first + k], batch[k][c]);
      }
    }
    std::vector<Validated> read;
    read.reserve(count);
    for (const Curve& curve : curves) read.push_back(curve.read(plan_));
    return read;
  }

  // A curve for each strength, with its best size. The `last` strength to be
  // tried is the one that the trees keep.
  std::vector<Validated> try_strengths(const std::vector<double>& strengths,
                                       bool last) {
    std::vector<Validated> curves = gather(
        strengths.size(), workers_, [&](std::size_t k, const Workers& team) {
          std::optional<FoldTree>& tree = trees_[k];
          if (!tree) tree.emplace(plan_, plan_.folds.list[k], team);
          Tallies tallies;
          for (const double strength : strengths) {
            tree->shrink(strength, team.monitor());
            tallies.push_back(tree->tally(probes_, team));
          }
          if (last && trees_.size() > 1) tree->trim();
          if (!last && k >= kMostKeptWhole) tree.reset();
          return tallies;
        });
    for (std::size_t s = 0; s < curves.size(); ++s) {
      const std::vector<double>& error = curves[s].error;
      const double least = *std::min_element(error.begin(), error.end());
      curves[s].strength = strengths[s];
      curves[s].size = smallest_size(error.size() - 1, [&](std::size_t k) {
        return plan_.rule != SizeRule::kLargest && no_worse(error[k], least);
      });
    }
    return curves;
  }

  Validated best_strength() {
    if (plan_.strengths.size() == 1)
      return try_strengths(plan_.strengths, true)[0];
    std::vector<Validated> curves = try_strengths(plan_.strengths, false);
    // The grid is spaced as 1, 2, 5, 10. Far beyond the sample's weight the
    // tree is nearly flat, and strides are long.
    while (is_better(curves.back(), curves[curves.size() - 2])) {
      const double last = curves.back().strength;
      const double next = last > 100 * plan_.sample.total_weight()
                              ? 1000 * last
                              : 10 * curves[curves.size() - 3].strength;
      curves.push_back(try_strengths({next}, false)[0]);
    }
    const Validated* best = curves.data();
    for (const Validated& curve : curves) {
      if (is_better(curve, *best)) best = &curve;
    }
    return try_strengths({best->strength}, true)[0];
  }

  // Most of an error's own variance is noise that every size shares. That
  // cancels in each row's difference from its loss at the best size. The root
  // is kept unless it is clearly worse. Any other tree must also be close, as
  // with few rows even a far worse one is within a standard error.
  std::size_t paired_size(std::size_t best, double least) const {
    const Validated excess =
        gather(1, workers_.for_values(plan_.sample.rows().size()),
               [&](std::size_t k, const Workers& team) {
                 return Tallies{trees_[k]->tally(probes_, team, probes_[best])};
               })[0];
    return smallest_size(best, [&](std::size_t k) {
      return no_worse(excess.error[k], excess.standard_error[k]) &&
             (k == 0 || no_worse(excess.error[k], kMostExcess * least));
    });
  }

  std::vector<double> predictions(double cp) const {
    std::vector<std::size_t> firsts{0};
    for (const Fold& fold : plan_.folds.list)
      firsts.push_back(firsts.back() + fold.tests.size());
    const std::size_t height = firsts.back();
    std::vector<double> held_out(
        height * std::max<std::size_t>(plan_.sample.table().classes, 1));
    workers_.for_values(height * 8).for_each(trees_.size(), [&](std::size_t k) {
      trees_[k]->predict(cp, held_out.data() + firsts[k], height);
    });
    return held_out;
  }

  const CrossValidation& plan_;
  const Workers& workers_;
  std::vector<double> probes_;  // the penalty at which each size is scored
  std::vector<std::optional<FoldTree>> trees_;
};

}  // namespace

Validated cross_validate(const CrossValidation& plan, const Workers& workers) {
  return Validator(plan, workers).run();
}

}  // namespace cartreg
