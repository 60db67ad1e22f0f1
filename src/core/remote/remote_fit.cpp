#include "core/remote/remote_fit.h"

#include "core/loss/criterion.h"
#include "core/search/grow.h"

namespace cartreg {

Fit fit_from_sums(RowSource& source, const Units& units, const Request& request,
                  const Workers& workers) {
  const Criterion& criterion = *request.settings.criterion;
  Fit fit;
  fit.tree = grow(source, request.settings, workers);
  const auto leaves = constant_leaves(fit.tree);
  const Path path = find_path(fit, *leaves, request.cp);
  fit.shrink = request.shrink.value_or(0) * units.weight;
  if (leaves->changes(fit.shrink)) {
    leaves->fit(fit.tree, fit.shrink, workers.monitor());
    // The loss about any value is that about the mean, plus the mean's own.
    for (Node& node : fit.tree.nodes)
      node.loss +=
          node.weight * criterion.row_loss(node.free_value, node.value);
  }
  conclude(fit, path, units, criterion.degree());
  return fit;
}

}  // namespace cartreg
