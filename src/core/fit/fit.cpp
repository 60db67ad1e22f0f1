#include "core/fit/fit.h"

#include <algorithm>
#include <utility>

#include "core/fit/leaves.h"
#include "core/loss/squared.h"
#include "core/optimal/optimiser.h"
#include "core/search/grow.h"
#include "core/tree/prune.h"

namespace cartreg {
namespace {

// The strengths to try, in working units. Those of the grid are in rows of
// average weight.
std::vector<double> strengths(const Request& request, const Sample& sample,
                              const Node& root) {
  if (request.shrink) return {*request.shrink * sample.weight_unit()};
  std::vector<double> grid{0, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000};
  for (double& strength : grid) strength *= root.weight / root.n;
  return grid;
}

// Credits a linear tree's splits with what they gain for the means alone. The
// equations' terms hold the rest.
void credit_means(Tree& tree) {
  for (Index i = 0; i < tree.size(); ++i) {
    Node& node = tree.nodes[i];
    if (node.is_leaf()) continue;
    const Node& left = tree.nodes[i + 1];
    const Node& right = tree.nodes[node.right];
    const double gap = left.value - right.value;
    node.gain = left.weight * (right.weight / node.weight) * gap * gap;
  }
}

void to_user_units(Fit& fit, const Sample& sample, int power, double unit) {
  const double y = sample.response_unit();
  for (Node& node : fit.tree.nodes) {
    node.gain = node.gain > node.slack ? node.gain / unit : 0;
    node.value /= y;
    node.weight /= sample.weight_unit();
    node.loss = sample.user_loss(node.loss, power);
  }
  for (Equation& equation : fit.tree.equations) {
    equation.intercept /= y;
    equation.lower /= y;
    equation.upper /= y;
    for (Equation::Term& term : equation.terms) {
      term.slope /= y;
      term.gain /= unit;
    }
  }
  for (double& error : fit.errors) error /= unit;
  fit.shrink /= sample.weight_unit();
  if (!fit.validated) return;
  for (double& prediction : fit.validated->held_out) prediction /= y;
}

}  // namespace

Fit fit(const Sample& sample, const Request& request, const Workers& workers) {
  const Settings& settings = request.settings;
  const Index folds = request.folds.count;
  workers.monitor().expect(sample.rows().size() *
                           std::max<std::uint64_t>(folds, 1));

  std::optional<Optimiser> optimiser;
  if (request.time_limit)
    optimiser.emplace(sample, settings, *request.time_limit, folds, workers);

  Fit fit;
  Forester forester(sample, settings, workers);
  for (Index j = 0; j < sample.table().width(); ++j)
    fit.has_missing.push_back(forester.has_missing(j));
  const auto grow = [&](const Rows& rows, const Workers& team) {
    return optimiser ? optimiser->grow_fold(forester, rows, team)
                     : forester.grow(rows, team);
  };
  Tree& tree = fit.tree;
  if (optimiser) {
    Optimised optimised = optimiser->grow(forester, workers);
    tree = std::move(optimised.tree);
    fit.proven = optimised.proven;
    fit.timed_out = optimised.timed_out;
  } else {
    tree = folds > 0 ? forester.grow(sample.rows(), workers)
                     : forester.grow_last(workers);
  }

  double unit = settings.linear
                    ? squared_summary(Cases(sample, sample.rows()).all()).loss
                    : tree.nodes[0].loss;
  if (!(unit > 0)) unit = 1;
  set_penalties(tree, unit);
  const Path path(tree, request.cp);
  fit.cps = path.cps();

  const std::vector<double> tried = strengths(request, sample, tree.nodes[0]);
  fit.shrink = tried.front();
  if (folds > 0) {
    fit.validated = cross_validate({sample, settings, request.folds, grow,
                                    fit.cps, unit, tried, request.rule},
                                   workers);
    fit.shrink = fit.validated->strength;
  }
  if (settings.linear || fit.shrink > 0) {
    Shrinker(tree, sample, sample.rows(), settings)
        .apply(fit.shrink, workers.monitor());
    recount_losses(tree, sample, settings.criterion, workers.monitor());
  }
  if (settings.linear) credit_means(tree);

  fit.leaves = path.leaves(tree);
  fit.errors = path.losses(tree);
  to_user_units(fit, sample, loss_power(settings.criterion), unit);
  return fit;
}

}  // namespace cartreg
