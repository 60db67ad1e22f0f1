#include "core/edit/refit.h"

#include <algorithm>
#include <utility>

#include "core/edit/isotonic.h"
#include "core/edit/leaf_order.h"

namespace cartreg {
namespace {

void copy_prediction(const Tree& from, Index source, Tree& to, Index node) {
  to.nodes[node].value = from.nodes[source].value;
  std::copy_n(from.shares_of(source), from.classes, to.shares_of(node));
  if (!from.equations.empty()) to.equations[node] = from.equations[source];
}

// A tree as if it had been grown: without its empty nodes, and without the
// splits that send every row one way.
struct Occupied {
  Occupied(const Tree& whole, const RowsByNode& rows) : place(whole.size()) {
    tree.classes = whole.classes;
    std::vector<Index> depth_below(whole.size());
    for (Index i = 0; i < whole.size(); ++i) {
      const Node& node = whole.nodes[i];
      if (rows.count(i) == 0) continue;
      place[i] = tree.size();
      depth_below[i] = depth_below[node.parent];
      if (!node.is_leaf() && !divides(whole, i, rows)) continue;
      tree.nodes.emplace_back(node).depth = depth_below[i]++;
      tree.shares.insert(tree.shares.end(), whole.shares_of(i),
                         whole.shares_of(i + 1));
    }
    tree.link();
  }

  static bool divides(const Tree& whole, Index i, const RowsByNode& rows) {
    const Node& node = whole.nodes[i];
    return !node.is_leaf() && rows.count(i + 1) > 0 &&
           rows.count(node.right) > 0;
  }

  Tree tree;
  std::vector<Index> place;  // by node of the whole: the one with its rows
};

class Refitter {
 public:
  Refitter(const Tree& rules, const Sample& sample, const Settings& settings,
           const Refitting& plan, const Workers& workers)
      : sample_(sample),
        settings_(settings),
        criterion_(*settings.criterion),
        plan_(plan),
        workers_(workers),
        rows_(rules, sample, plan.leaves, workers),
        counts_(rules.size()),
        spreads_(rules.size()) {
    tree().classes = sample.table().classes;
    tree().shares.resize(std::size_t{rules.size()} * tree().classes);
    tree().nodes.resize(rules.size());
    const double unit = sample.units().user_loss(1, criterion_.degree());
    for (Index i = rules.size(); i-- > 0;) {
      const Node& node = rules.nodes[i];
      tree().nodes[i].depth = node.depth;
      tree().nodes[i].split = node.split;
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
    tree().link();
    fit_.shrink = plan.shrink * sample.units().weight;
  }

  Fit refit() {
    if (criterion_.orders_rows()) {
      each_in_order(tree(), rows_, workers_, [&](Index i, Rows rows) {
        recount(i, std::move(rows), {});
      });
    } else {
      each_node([&](Index i) { recount(i, rows_.of(i), {}); });
    }
    const std::vector<double> values =
        plan_.exact ? ordered(wanted()) : bounded(wanted());
    each_node([&](Index i) {
      if (values[i] != tree().nodes[i].value) hold(i, values[i]);
    });

    Occupied occupied(tree(), rows_);
    const auto leaves =
        criterion_.leaves(occupied.tree, sample_, sample_.rows());
    if (plan_.fitted_path) fit_occupied(*leaves, occupied);
    const Path path = find_path(fit_, *leaves, 0);
    if (leaves->changes(fit_.shrink)) fit_occupied(*leaves, occupied);
    for (Index i = 0; i < tree().size(); ++i) {
      if (rows_.count(i) == 0) fill(i, values[i]);
    }
    conclude(fit_, path, sample_.units(), criterion_.degree());
    return std::move(fit_);
  }

 private:
  Tree& tree() { return fit_.tree; }

  // Calls task(node) for those that have rows.
  template <class Task>
  void each_node(Task&& task) {
    workers_.for_values(sample_.rows().size())
        .for_each(tree().size(), [&](std::size_t k) {
          const auto i = static_cast<Index>(k);
          if (rows_.count(i) > 0) task(i);
        });
  }

  void recount(Index i, Rows rows, Bounds bounds) {
    const SplitSearch found = measure(
        rows_.sample(), settings_, std::move(rows), bounds, workers_.alone());
    Node& node = tree().nodes[i];
    node.n = counts_[i];
    node.weight = found.node.weight;
    node.value = found.node.value;
    node.free_value = found.node.free_value;
    node.held = found.node.held;
    node.loss = found.node.loss + spreads_[i];
    node.slack = found.node.slack + sum_rounding(node.n) * spreads_[i];
    std::copy(found.shares.begin(), found.shares.end(), tree().shares_of(i));
  }

  void hold(Index i, double value) {
    recount(i, rows_.of(i), {value, value});
    if (!is_constrained()) tree().nodes[i].held = false;
  }

  bool is_constrained() const {
    return std::any_of(plan_.directions.begin(), plan_.directions.end(),
                       [](int direction) { return direction != 0; });
  }

  // Each node's value without constraints. Shrinkage lifts a rate of 0 itself.
  std::vector<double> wanted() {
    std::vector<double> values(tree().size());
    for (Index i = 0; i < tree().size(); ++i) {
      const Node& node = tree().nodes[i];
      const bool own = rows_.count(i) > 0 &&
                       (fit_.shrink > 0 || criterion_.can_predict(node.value));
      values[i] = own ? node.value : values[node.parent];
    }
    return values;
  }

  // As growing keeps them in order: by bounds half way between two children.
  std::vector<double> bounded(std::vector<double> values) {
    std::vector<Bounds> bounds(tree().size());
    for (Index i = 0; i < tree().size(); ++i) {
      const Node& node = tree().nodes[i];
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
         leaf_order(tree(), plan_.directions, workers_.monitor())},
        values, workers_);
    std::vector<Bounds> ranges(tree().size());
    for (Index i = tree().size(); i-- > 0;) {
      const Node& node = tree().nodes[i];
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

  void fit_occupied(const LeafFitter& leaves, Occupied& occupied) {
    const auto each_split = [&](auto&& visit) {
      for (Index i = 0; i < tree().size(); ++i) {
        if (Occupied::divides(tree(), i, rows_))
          visit(tree().nodes[i], occupied.tree.nodes[occupied.place[i]]);
      }
    };
    each_split([](const Node& own, Node& twin) { twin.gain = own.gain; });
    leaves.fit(occupied.tree, fit_.shrink, workers_.monitor());
    leaves.credit(occupied.tree);
    each_split([](Node& own, const Node& twin) { own.gain = twin.gain; });
    if (!occupied.tree.equations.empty())
      tree().equations.resize(tree().size());
    each_node([&](Index i) {
      copy_prediction(occupied.tree, occupied.place[i], tree(), i);
      sum_losses(i);
    });
  }

  void sum_losses(Index i) {
    workers_.monitor().check();
    double loss = spreads_[i];
    const Sample& sample = rows_.sample();
    for (const Index row : rows_.of(i))
      loss += sample.weight(row) * criterion_.loss_at(tree(), i, sample, row);
    tree().nodes[i].loss = loss;
  }

  // An empty node predicts as its parent does, or else `value` if it is
  // ordered.
  void fill(Index i, double value) {
    copy_prediction(tree(), tree().nodes[i].parent, tree(), i);
    if (!tree().equations.empty()) {
      for (Equation::Term& term : tree().equations[i].terms) term.gain = 0;
    }
    if (!is_constrained()) return;
    tree().nodes[i].value = value;
    if (tree().classes == 0) return;
    tree().shares_of(i)[0] = 1 - value;
    tree().shares_of(i)[1] = value;
  }

  const Sample& sample_;
  const Settings& settings_;
  const Criterion& criterion_;
  const Refitting& plan_;
  const Workers& workers_;
  RowsByNode rows_;
  std::vector<Index> counts_;
  std::vector<double> spreads_;  // the loss that the sample's rows leave out
  Fit fit_;
};

}  // namespace

Fit refit(const Tree& rules, const Sample& sample, const Settings& settings,
          const Refitting& plan, const Workers& workers) {
  return Refitter(rules, sample, settings, plan, workers).refit();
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
