#include "core/fit/cross_validate.h"

#include <algorithm>
#include <cmath>

#include "core/tree/prune.h"

namespace cartreg {
namespace {

// Sums over held-out rows with weight w and loss e. Tallies are added and later
// taken away again, hence the extra precision.
template <class Number>
struct Tally {
  Number we = 0;
  Number wwe = 0;
  Number wwee = 0;

  template <class Other>
  void add(const Tally<Other>& other, int sign) {
    we += sign * other.we;
    wwe += sign * other.wwe;
    wwee += sign * other.wwee;
  }
};

double weight_of(const Sample& sample, const Rows& rows) {
  double weight = 0;
  for (const Index row : rows) weight += sample.weight(row);
  return weight;
}

// The rows that the folds test, each as often as it is tested.
struct Tested {
  Tested(const Sample& sample, const Folds& folds) {
    const auto add = [&](Index row) {
      weight += sample.weight(row);
      squares += sample.weight(row) * sample.weight(row);
    };
    if (folds.listed.empty()) {
      for (const Index row : sample.rows()) add(row);
      return;
    }
    std::vector<double> times(sample.table().rows);
    for (const ListedFold& fold : folds.listed) {
      for (const Index row : fold.test) {
        add(row);
        ++times[row];
      }
    }
    double together = 0;
    for (const Index row : sample.rows())
      together += std::pow(times[row] * sample.weight(row), 2);
    scale = weight_of(sample, sample.rows()) / weight;
    repeats = together / squares;
  }

  double weight = 0;
  double squares = 0;  // of the weights
  double scale = 1;    // takes their loss to that of the sample's weight
  // How much more their loss varies, as a row's tests are taken to err alike.
  double repeats = 1;
};

class Fold {
 public:
  // Grows the tree of fold `k`, counted from 0.
  void grow(const CrossValidation& plan, std::size_t k,
            const Workers& workers) {
    const Sample& sample = plan.sample;
    Rows rows;
    if (plan.folds.listed.empty()) {
      rows.reserve(sample.rows().size());
      const auto label = static_cast<int>(k + 1);
      for (const Index row : sample.rows())
        (plan.folds.of_row[row] == label ? held_out_ : rows).push_back(row);
    } else {
      rows = plan.folds.listed[k].train;
      held_out_ = plan.folds.listed[k].test;
    }
    tree_ = plan.grow(rows, workers);
    const double weight = sample.weighted()
                              ? weight_of(sample, sample.rows())
                              : static_cast<double>(sample.rows().size());
    set_penalties(tree_, plan.unit * (tree_.nodes[0].weight / weight));
    // A deviance tree grown on zeros alone is one leaf. It takes the mean of
    // all rows, or its loss would swamp the differences between sizes.
    if (!plan.settings.loss->can_predict(tree_.nodes[0].value)) {
      double total = 0;
      for (const Index row : sample.rows())
        total += sample.weight(row) * sample.y(row);
      tree_.nodes[0].value = total / weight;
    }

    leaves_ = plan.settings.leaf_model->fitter(tree_, sample, rows);
  }

  // Scores the held-out rows at every node, for each strength.
  void score(const CrossValidation& plan, const std::vector<double>& strengths,
             Monitor& monitor) {
    for (const double strength : strengths) {
      shrink(strength, monitor);
      tally(plan, monitor);
    }
  }

  // Adds each node's tally to the run of sizes in which it is a leaf, as a step
  // up at the first and a step down after the last.
  void report(const std::vector<double>& probes,
              std::vector<std::vector<Tally<long double>>>& steps) {
    std::vector<std::size_t> split_from(tree_.size(), probes.size());
    for (Index i = 0; i < tree_.size(); ++i) {
      const Node& node = tree_.nodes[i];
      if (!node.is_leaf()) {
        split_from[i] =
            std::partition_point(
                probes.begin(), probes.end(),
                [&](double cp) { return collapses(node.penalty, cp); }) -
            probes.begin();
      }
      const std::size_t first = i == 0 ? 0 : split_from[node.parent];
      for (std::size_t s = 0; first < split_from[i] && s < steps.size(); ++s) {
        steps[s][first].add(tallies_[s][i], 1);
        steps[s][split_from[i]].add(tallies_[s][i], -1);
      }
    }
    tallies_.clear();
  }

  // Listed folds write their predictions in turn, and this one from `first`.
  void predict(const CrossValidation& plan, double cp, std::size_t first,
               Validated& result, Monitor& monitor) {
    shrink(result.strength, monitor);
    const Table& table = plan.sample.table();
    const std::size_t height =
        result.held_out.size() / std::max<Index>(table.classes, 1);
    for (const Index row : held_out_) {
      const std::size_t at = plan.folds.listed.empty() ? row : first++;
      Index leaf = 0;
      tree_.descend(table, row, [&](Index node) {
        if (!collapses(tree_.nodes[tree_.nodes[node].parent].penalty, cp))
          leaf = node;
      });
      result.held_out[at] = tree_.predict(leaf, table, row);
      for (std::size_t k = 0; k < tree_.classes; ++k)
        result.held_out[k * height + at] = tree_.shares_of(leaf)[k];
    }
  }

 private:
  void shrink(double strength, Monitor& monitor) {
    if (strength != strength_) leaves_->fit(tree_, strength, monitor);
    strength_ = strength;
  }

  void tally(const CrossValidation& plan, Monitor& monitor) {
    const Tree& tree = tree_;
    const Sample& sample = plan.sample;
    const double per_unit = 1 / plan.score_unit;
    std::vector<Tally<double>>& tallies = tallies_.emplace_back(tree.size());
    monitor.check();
    for (const Index row : held_out_) {
      const double w = sample.weight(row);
      tree.descend(sample.table(), row, [&](Index node) {
        const double we = w * per_unit *
                          plan.settings.loss->score_at(tree, node, sample, row);
        tallies[node].add(Tally<double>{we, w * we, we * we}, 1);
      });
    }
  }

  Tree tree_;
  std::unique_ptr<LeafFitter> leaves_;
  double strength_ = kNaN;  // that the leaves were last fitted with
  Rows held_out_;
  std::vector<std::vector<Tally<double>>> tallies_;  // by strength and node
};

// Errors this close are equal, so that the simpler model wins.
bool no_worse(double error, double than) { return error <= than * (1 + 1e-12); }

std::size_t least(const std::vector<double>& errors) {
  const double lowest = *std::min_element(errors.begin(), errors.end());
  std::size_t size = 0;
  while (size + 1 < errors.size() && !no_worse(errors[size], lowest)) ++size;
  return size;
}

// The standard error is that of a weighted sum over rows, sqrt(sum w^2 (e -
// m)^2) with m the mean loss, so it does not depend on the unit of the weights.
Validated read_curve(const std::vector<Tally<long double>>& steps,
                     const Tested& tested, SizeRule rule) {
  Validated curve;
  Tally<long double> total;
  for (std::size_t k = 0; k + 1 < steps.size(); ++k) {
    total.add(steps[k], 1);
    const long double mean = total.we / tested.weight;
    const long double variance =
        total.wwee - 2 * mean * total.wwe + mean * mean * tested.squares;
    curve.error.push_back(tested.scale *
                          std::max(0.0, static_cast<double>(total.we)));
    curve.standard_error.push_back(
        tested.scale * std::sqrt(tested.repeats *
                                 std::max(0.0, static_cast<double>(variance))));
  }
  curve.size =
      rule == SizeRule::kLargest ? curve.error.size() - 1 : least(curve.error);
  return curve;
}

// The strength to try after the last, which were spaced as 1, 2, 5, 10. Far
// beyond the sample's weight the tree is nearly flat, and strides are long.
double next_strength(const std::vector<Validated>& curves,
                     const Sample& sample) {
  const double weight = weight_of(sample, sample.rows());
  const double last = curves.back().strength;
  return last > 100 * weight ? 1000 * last
                             : 10 * curves[curves.size() - 3].strength;
}

bool is_better(const Validated& curve, const Validated& than) {
  return !no_worse(than.error[than.size], curve.error[curve.size]);
}

}  // namespace

Validated cross_validate(const CrossValidation& plan, const Workers& workers) {
  std::vector<double> probes(plan.cps.size(), kInfinity);
  for (std::size_t k = 1; k < probes.size(); ++k) {
    probes[k] = std::sqrt(plan.cps[k - 1]) * std::sqrt(plan.cps[k]);
  }
  // A tree that is not to be pruned is scored as each fold grows it.
  if (plan.rule == SizeRule::kLargest) probes.back() = plan.cps.back();

  const Tested tested(plan.sample, plan.folds);
  std::vector<Fold> folds(plan.folds.count);
  std::vector<Validated> curves;
  const auto try_strengths = [&](const std::vector<double>& strengths) {
    std::vector<std::vector<Tally<long double>>> steps(strengths.size());
    for (auto& by_size : steps) by_size.resize(probes.size() + 1);
    // Folds report in order, a few at a time, so sums do not depend on the
    // threads.
    for (std::size_t first = 0; first < folds.size();
         first += workers.threads()) {
      const std::size_t count =
          std::min<std::size_t>(workers.threads(), folds.size() - first);
      workers.for_nodes(count, [&](std::size_t k, const Workers& team) {
        Fold& fold = folds[first + k];
        if (curves.empty()) fold.grow(plan, first + k, team);
        fold.score(plan, strengths, team.monitor());
      });
      for (std::size_t k = 0; k < count; ++k)
        folds[first + k].report(probes, steps);
    }
    for (std::size_t s = 0; s < steps.size(); ++s) {
      curves.push_back(read_curve(steps[s], tested, plan.rule));
      curves.back().strength = strengths[s];
    }
  };
  try_strengths(plan.strengths);
  while (curves.size() > 3 &&
         is_better(curves.back(), curves[curves.size() - 2]))
    try_strengths({next_strength(curves, plan.sample)});

  Validated best = curves.front();
  for (const Validated& curve : curves) {
    if (is_better(curve, best)) best = curve;
  }
  if (plan.rule == SizeRule::kOneStandardError) {
    const double limit = best.error[best.size] + best.standard_error[best.size];
    std::size_t size = 0;
    while (size < best.size && !no_worse(best.error[size], limit)) ++size;
    best.size = size;
  }

  const Table& table = plan.sample.table();
  std::vector<std::size_t> firsts(folds.size() + 1);
  for (std::size_t k = 0; k < plan.folds.listed.size(); ++k)
    firsts[k + 1] = firsts[k] + plan.folds.listed[k].test.size();
  const std::size_t height =
      plan.folds.listed.empty() ? table.rows : firsts.back();
  best.held_out.assign(height * std::max<std::size_t>(table.classes, 1), kNaN);
  workers.for_values(plan.sample.rows().size() * 8)
      .for_each(folds.size(), [&](std::size_t k) {
        folds[k].predict(plan, probes[best.size], firsts[k], best,
                         workers.monitor());
      });
  return best;
}

}  // namespace cartreg
