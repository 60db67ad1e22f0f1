#include "core/edit/refit.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/edit/isotonic.h"
#include "core/edit/leaf_order.h"
#include "core/fit/size.h"
#include "core/leaf/page.h"
#include "core/loss/node_losses.h"
#include "core/search/guided/guide.h"
#include "core/tree/prune.h"

namespace cartreg {
namespace {

void copy_prediction(const Tree& from, Index source, Tree& to, Index node) {
  to.nodes[node].value = from.nodes[source].value;
  std::copy_n(from.shares_of(source), from.classes, to.shares_of(node));
  if (!from.equations.empty()) to.equations[node] = from.equations[source];
}

// Fits the leaves of a tree as if it had been grown: without its empty nodes,
// and without the splits that send every row one way. An empty node then
// predicts as its parent does.
class OccupiedFitter final : public LeafFitter {
 public:
  OccupiedFitter(const Tree& whole, const RowsByNode& rows,
                 const LeafModel& model, const Sample& sample,
                 const Workers& workers)
      : rows_(rows), place_(whole.size()) {
    occupied_.classes = whole.classes;
    std::vector<Index> depth_below(whole.size());
    for (Index i = 0; i < whole.size(); ++i) {
      const Node& node = whole.nodes[i];
      if (rows.count(i) == 0) continue;
      place_[i] = occupied_.size();
      depth_below[i] = depth_below[node.parent];
      if (!node.is_leaf() && !divides(whole, i)) continue;
      occupied_.nodes.emplace_back(node).depth = depth_below[i]++;
      occupied_.shares.insert(occupied_.shares.end(), whole.shares_of(i),
                              whole.shares_of(i + 1));
    }
    occupied_.link();
    leaves_ = model.fitter(occupied_, sample, sample.rows(), workers);
  }

  double baseline() const override { return leaves_->baseline(); }
  bool changes(double strength) const override {
    return leaves_->changes(strength);
  }

  void fit(Tree& tree, double strength, Monitor& monitor) const override {
    for (Index i = 0; i < tree.size(); ++i) {
      if (divides(tree, i))
        occupied_.nodes[place_[i]].gain = tree.nodes[i].gain;
    }
    leaves_->fit(occupied_, strength, monitor);
    leaves_->credit(occupied_);
    if (!occupied_.equations.empty()) tree.equations.resize(tree.size());
    for (Index i = 0; i < tree.size(); ++i) {
      if (divides(tree, i))
        tree.nodes[i].gain = occupied_.nodes[place_[i]].gain;
      if (rows_.count(i) > 0) {
        copy_prediction(occupied_, place_[i], tree, i);
        continue;
      }
      copy_prediction(tree, tree.nodes[i].parent, tree, i);
      if (tree.equations.empty()) continue;
      for (Equation::Term& term : tree.equations[i].terms) term.gain = 0;
    }
  }

 private:
  bool divides(const Tree& whole, Index i) const {
    const Node& node = whole.nodes[i];
    return !node.is_leaf() && rows_.count(i + 1) > 0 &&
           rows_.count(node.right) > 0;
  }

  const RowsByNode& rows_;
  mutable Tree occupied_;
  std::vector<Index> place_;  // by node of the whole: the one with its rows
  std::unique_ptr<LeafFitter> leaves_;
};

class Refitter {
 public:
  Refitter(const Tree& rules, const Sample& sample, const Settings& settings,
           const Refitting& plan, const Workers& workers)
      : sample_(sample),
        settings_(settings),
        loss_(*settings.loss),
        plan_(plan),
        workers_(workers),
        rows_(rules, sample, plan.leaves, workers),
        counts_(rules.size()),
        spreads_(rules.size()) {
    tree_.classes = sample.table().classes;
    tree_.shares.resize(std::size_t{rules.size()} * tree_.classes);
    tree_.nodes.resize(rules.size());
    const double unit = sample.units().user_loss(1, loss_.degree());
    for (Index i = rules.size(); i-- > 0;) {
      const Node& node = rules.nodes[i];
      tree_.nodes[i].depth = node.depth;
      tree_.nodes[i].split = node.split;
      if (!node.is_leaf()) {
        counts_[i] = counts_[i + 1] + counts_[node.right];
        spreads_[i] = spreads_[i + 1] + spreads_[node.right];
      } else if (plan.counts != nullptr) {
        counts_[i] = static_cast<Index>(plan.counts[i]);
        spreads_[i] = plan.losses[i] / unit;
      } else {
        counts_[i] = rows_.count(i);
      }
    }
    tree_.link();
  }

  Fit refit() {
    if (settings_.splitter->orders_rows()) {
      each_in_order(tree_, rows_, workers_, [&](Index i, Rows rows) {
        recount(i, std::move(rows), {});
      });
    } else {
      each_node([&](Index i) { recount(i, rows_.of(i), {}); });
    }
    const std::vector<double> values =
        plan_.exact ? ordered(wanted()) : bounded(wanted());
    each_node([&](Index i) {
      if (values[i] != tree_.nodes[i].value)
        recount(i, rows_.of(i), {values[i], values[i]});
    });

    for (Index i = 0; i < tree_.size(); ++i) {
      if (rows_.count(i) == 0) fill_empty(i, values[i]);
    }

    const OccupiedFitter leaves(tree_, rows_, *settings_.leaf_model, sample_,
                                workers_);
    const auto measure_losses = [&](Tree& fitted) {
      losses_on_rows(fitted, loss_, sample_, workers_, plan_.leaves);
      for (Index i = 0; i < fitted.size(); ++i)
        fitted.nodes[i].loss += spreads_[i];
    };
    Fit fit = fill_in(
        {std::move(tree_)},
        {leaves, measure_losses, 0, plan_.shrink * sample_.units().weight},
        sample_.units(), loss_, workers_.monitor());
    count_cases(fit.tree, sample_, plan_.leaves);
    return fit;
  }

 private:
  // Calls task(node) for those that have rows.
  template <class Task>
  void each_node(Task&& task) {
    workers_.for_values(sample_.rows().size())
        .for_each(tree_.size(), [&](std::size_t k) {
          const auto i = static_cast<Index>(k);
          if (rows_.count(i) > 0) task(i);
        });
  }

  void recount(Index i, Rows rows, Bounds bounds) {
    const SplitSearch found = measure(
        rows_.sample(), settings_, std::move(rows), bounds, workers_.alone());
    Node& node = tree_.nodes[i];
    node.n = counts_[i];
    const double unit = sample_.units().weight / rows_.sample().units().weight;
    node.weight = found.node.weight * unit;
    node.value = found.node.value;
    node.free_value = found.node.free_value;
    node.held = found.node.held;
    node.loss = found.node.loss * unit + spreads_[i];
    node.slack = found.node.slack * unit + sum_rounding(node.n) * spreads_[i];
    std::copy(found.shares.begin(), found.shares.end(), tree_.shares_of(i));
  }

  bool is_constrained() const {
    return std::any_of(plan_.directions.begin(), plan_.directions.end(),
                       [](int direction) { return direction != 0; });
  }

  // Each node's value without constraints.
  std::vector<double> wanted() {
    std::vector<double> values(tree_.size());
    for (Index i = 0; i < tree_.size(); ++i) {
      const Node& node = tree_.nodes[i];
      const double above = tree_.nodes[node.parent].value;
      values[i] = values[node.parent];
      if (rows_.count(i) == 0) continue;
      if (loss_.can_predict(node.value)) {
        values[i] = node.value;
      } else if (loss_.can_predict(above)) {
        values[i] = kEventlessShare * above;
      }
    }
    return values;
  }

  // As growing keeps them in order: by bounds half way between two children.
  std::vector<double> bounded(std::vector<double> values) {
    std::vector<Bounds> bounds(tree_.size());
    for (Index i = 0; i < tree_.size(); ++i) {
      const Node& node = tree_.nodes[i];
      values[i] = bounds[i].clip(values[i]);
      if (node.is_leaf()) continue;
      const double middle = bounds[i].clip(values[i + 1]) / 2 +
                            bounds[i].clip(values[node.right]) / 2;
      for (const Index child : {i + 1, node.right}) {
        bounds[child] =
            node.split.narrow(bounds[i], plan_.directions[node.split.column],
                              middle, child == i + 1);
      }
    }
    return values;
  }

  // The leaves at their least loss, and each branch within its leaves' range.
  std::vector<double> ordered(std::vector<double> values) {
    if (!is_constrained()) return values;
    values = ordered_values(
        {rows_.sample(), settings_, rows_,
         leaf_order(tree_, plan_.directions, workers_.monitor())},
        values, workers_);
    std::vector<Bounds> ranges(tree_.size());
    for (Index i = tree_.size(); i-- > 0;) {
      const Node& node = tree_.nodes[i];
      ranges[i] =
          node.is_leaf()
              ? Bounds{values[i], values[i]}
              : Bounds{std::min(ranges[i + 1].lower, ranges[node.right].lower),
                       std::max(ranges[i + 1].upper, ranges[node.right].upper)};
      // The root's loss is the unit of the path.
      if (i > 0) values[i] = ranges[i].clip(values[i]);
    }
    return values;
  }

  // An empty node predicts as its parent does, or else `value` if it is
  // ordered.
  void fill_empty(Index i, double value) {
    copy_prediction(tree_, tree_.nodes[i].parent, tree_, i);
    if (!is_constrained()) return;
    tree_.nodes[i].value = value;
    if (tree_.classes == 0) return;
    tree_.shares_of(i)[0] = 1 - value;
    tree_.shares_of(i)[1] = value;
  }

  const Sample& sample_;
  const Settings& settings_;
  const LossFunction& loss_;
  const Refitting& plan_;
  const Workers& workers_;
  RowsByNode rows_;
  std::vector<Index> counts_;
  std::vector<double> spreads_;  // the loss that the sample's rows leave out
  Tree tree_;
};

// A guided tree keeps its terms, or chooses them afresh if it has none.
Fit refit_page(const Tree& rules, const Sample& sample,
               const Settings& settings, const Workers& workers) {
  const LossFunction& loss = *settings.loss;
  Tree tree = rules;
  tree.classes = sample.table().classes;
  (tree.has_link() ? refit_terms : choose_terms)(tree, sample, settings,
                                                 workers);
  finish_page(tree, sample, loss, workers.monitor());
  const auto leaves =
      settings.leaf_model->fitter(tree, sample, sample.rows(), workers);
  Fit fit = fill_in({std::move(tree)}, {*leaves, [](Tree& /*measured*/) {}},
                    sample.units(), loss, workers.monitor());
  count_cases(fit.tree, sample);
  return fit;
}

}  // namespace

Fit refit(const Tree& rules, const Sample& sample, const Settings& settings,
          const Refitting& plan, const Workers& workers) {
  if (plan.guided) return refit_page(rules, sample, settings, workers);
  return Refitter(rules, sample, settings, plan, workers).refit();
}

Stop leaf_stop(const Tree& tree, Index node, const Settings& settings) {
  const Node& leaf = tree.nodes[node];
  if (!leaf.is_leaf()) return Stop::kNone;
  const bool has_terms =
      !tree.equations.empty() && !tree.equations[node].terms.empty();
  const Stop lossless = has_terms ? Stop::kExact : Stop::kConstant;
  const Stop stop = settings.stop_at(leaf.n, leaf.depth,
                                     leaf.loss == 0 ? lossless : Stop::kNone);
  const bool is_full = (tree.size() + 1) / 2 == settings.max_leaves;
  return stop == Stop::kNone && is_full ? Stop::kMaxLeaves : stop;
}

std::vector<Index> snip(Fit& fit, const std::vector<Index>& nodes,
                        const double* gains) {
  Tree& tree = fit.tree;
  for (const Index node : nodes) tree.nodes[node].penalty = 0;
  std::vector<Index> into = prune(tree, 0);

  // Penalties come from losses, for which the gains below a node can stand.
  Tree gained{tree.nodes};
  for (std::size_t i = into.size(); i-- > 0;)
    gained.nodes[into[i]].gain = gains[i];
  for (Index i = tree.size(); i-- > 0;) {
    Node& node = gained.nodes[i];
    node.loss = node.is_leaf() ? 0
                               : node.gain + gained.nodes[i + 1].loss +
                                     gained.nodes[node.right].loss;
    node.slack = 8 * kEpsilon * node.loss;
  }
  set_penalties(gained, 1);
  for (Index i = 0; i < tree.size(); ++i)
    tree.nodes[i].penalty = gained.nodes[i].penalty;

  const Path path(tree, 0);
  fit.cps = path.cps();
  fit.leaves = path.leaves(tree);
  fit.errors = path.losses(tree);
  for (double& error : fit.errors) error /= fit.unit;
  return into;
}

}  // namespace cartreg
