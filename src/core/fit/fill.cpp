#include "core/fit/fill.h"

#include <utility>

#include "core/tree/prune.h"

namespace cartreg {
namespace {

void to_user_units(Fit& fit, const Units& units, double degree) {
  for (Node& node : fit.tree.nodes) {
    node.gain = node.gain > node.slack ? node.gain / fit.unit : 0;
    node.value /= units.response;
    node.free_value /= units.response;
    node.weight /= units.weight;
    node.loss = units.user_loss(node.loss, degree);
  }
  for (Equation& equation : fit.tree.equations)
    equation.divide(units.response, fit.unit);
  for (double& error : fit.errors) error /= fit.unit;
  fit.shrink /= units.weight;
  if (!fit.validated) return;
  for (double& value : fit.validated->held_out) value /= units.response;
}

}  // namespace

Fit fill_in(Grown grown, const FillSteps& steps, const Units& units,
            const LossFunction& loss, Monitor& monitor) {
  Fit fit{std::move(grown)};
  const LeafFitter& leaves = steps.leaves;
  fit.unit = leaves.baseline() > 0 ? leaves.baseline() : 1;
  set_penalties(fit.tree, fit.unit);
  const Path path(fit.tree, steps.cp);
  fit.cps = path.cps();

  if (steps.validate) fit.validated = steps.validate(fit);
  fit.shrink = fit.validated ? fit.validated->strength : steps.shrink;
  if (leaves.changes(fit.shrink)) {
    leaves.fit(fit.tree, fit.shrink, monitor);
    leaves.credit(fit.tree);
    steps.measure(fit.tree);
  }

  fit.leaves = path.leaves(fit.tree);
  fit.errors = path.losses(fit.tree);
  prune(fit.tree,
        fit.validated ? fit.cps[fit.validated->size] : fit.cps.back());
  to_user_units(fit, units, loss.degree());
  return fit;
}

}  // namespace cartreg
