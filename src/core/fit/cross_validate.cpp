#include "core/fit/cross_validate.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <stdexcept>
#include <utility>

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
    leaves_ = plan.settings.leaf_model->fitter(tree_, *part_, part_->rows());
  }

  void shrink(double strength, Monitor& monitor) {
    if (strength != strength_) leaves_->fit(tree_, strength, monitor);
    strength_ = strength;
  }

  // Fixes the strength, and frees the rows and the branches that no test needs.
  void trim() {
    leaves_.reset();
    part_.reset();
    std::vector<bool> reached(tree_.size());
    for (const Test& test : fold_.tests)
      tree_.descend(table(), test.row, [&](Index i) { reached[i] = true; });
    for (Index i = 0; i < tree_.size(); ++i) {
      if (!reached[i]) tree_.nodes[i].penalty = 0;
    }
    prune(tree_, 0);
    tree_.nodes.shrink_to_fit();
    tree_.equations.shrink_to_fit();
    tree_.shares.shrink_to_fit();
  }

  // The losses of the tests when the tree is pruned at each of the `probes`,
  // less any that they have at the penalty `baseline`.
  std::vector<Tally> tally(const std::vector<double>& probes,
                           std::optional<double> baseline = {}) const {
    const auto loss = [&](Index node, Index row) {
      return plan_.settings.loss->score_at(tree_, node, plan_.sample, row) /
             plan_.score_unit;
    };
    std::vector<Tally> by_node(tree_.size());
    for (const Test& test : fold_.tests) {
      const Index row = test.row;
      const double w = case_weight(plan_.sample, row);
      const double base = baseline ? loss(leaf_at(*baseline, row), row) : 0;
      tree_.descend(table(), row, [&](Index node) {
        const double e = loss(node, row) - base;
        by_node[node].add(
            {test.cases * w * e, test.cases * test.together * w * w, e});
      });
    }
    return by_size(by_node, probes);
  }

  // Writes the tests' predictions to a column, or to one for each class.
  void predict(double cp, double* to, std::size_t height) const {
    for (const Test& test : fold_.tests) {
      const Index leaf = leaf_at(cp, test.row);
      *to = tree_.predict(leaf, table(), test.row);
      for (std::size_t k = 0; k < tree_.classes; ++k)
        to[k * height] = tree_.shares_of(leaf)[k];
      ++to;
    }
  }

 private:
  const Table& table() const { return plan_.sample.table(); }

  Index leaf_at(double cp, Index row) const {
    Index leaf = 0;
    tree_.descend(table(), row, [&](Index node) {
      if (!collapses(tree_.nodes[tree_.nodes[node].parent].penalty, cp))
        leaf = node;
    });
    return leaf;
  }

  // A node is a leaf in a run of sizes. Its tally is added to the few segments
  // of a segment tree that cover the run, and these are then pushed down.
  std::vector<Tally> by_size(const std::vector<Tally>& by_node,
                             const std::vector<double>& probes) const {
    const std::size_t sizes = probes.size();
    std::vector<Tally> segments(2 * sizes);
    std::vector<std::size_t> split_from(tree_.size());
    for (Index i = 0; i < tree_.size(); ++i) {
      if (by_node[i].squares == 0) continue;
      const Node& node = tree_.nodes[i];
      const auto is_leaf = [&](double cp) {
        return node.is_leaf() || collapses(node.penalty, cp);
      };
      split_from[i] =
          std::partition_point(probes.begin(), probes.end(), is_leaf) -
          probes.begin();
      std::size_t first = sizes + (i == 0 ? 0 : split_from[node.parent]);
      for (std::size_t end = sizes + split_from[i]; first < end;
           first /= 2, end /= 2) {
        if (first % 2 == 1) segments[first++].add(by_node[i]);
        if (end % 2 == 1) segments[--end].add(by_node[i]);
      }
    }
    for (std::size_t k = 2; k < segments.size(); ++k)
      segments[k].add(segments[k / 2]);
    return {segments.begin() + static_cast<std::ptrdiff_t>(sizes),
            segments.end()};
  }

  const CrossValidation& plan_;
  const Fold& fold_;
  std::optional<Sample> part_;
  Tree tree_;
  std::unique_ptr<LeafFitter> leaves_;
  double strength_ = kNaN;  // that the leaves were last fitted with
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
    for (std::size_t first = 0; first < trees_.size(); first += batch.size()) {
      batch.resize(
          std::min<std::size_t>(workers.threads(), trees_.size() - first));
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
            tallies.push_back(tree->tally(probes_));
          }
          if (last) tree->trim();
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
               [&](std::size_t k, const Workers& /*team*/) {
                 return Tallies{trees_[k]->tally(probes_, probes_[best])};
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
