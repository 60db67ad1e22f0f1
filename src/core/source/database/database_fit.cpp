#include <numeric>

#include "core/search/criterion.h"
#include "core/search/greedy/grow.h"
#include "core/source/database/database_fit.h"

namespace cartreg {
namespace {

// Sets each node's loss about the value that shrinkage has given it. The loss
// about any value is that about the mean, plus the mean's own.
void measure_values(Tree& tree, const Criterion& criterion) {
  for (Node& node : tree.nodes)
    node.loss += node.weight * criterion.row_loss(node.free_value, node.value);
}

// Likewise for shares, where a row of each class stands for all of them.
void measure_shares(Tree& tree, const Tree& grown, const Criterion& criterion) {
  std::vector<double> codes(tree.classes);
  std::iota(codes.begin(), codes.end(), 0.0);
  const Sample sample({{}, tree.classes, tree.classes}, codes.data(), nullptr);
  for (Index i = 0; i < tree.size(); ++i) {
    double loss = 0;
    for (Index k = 0; k < tree.classes; ++k)
      loss += grown.shares_of(i)[k] * criterion.loss_at(tree, i, sample, k);
    tree.nodes[i].loss = tree.nodes[i].weight * loss;
  }
}

}  // namespace

Fit fit_from_sums(RowSource& source, const Units& units, const Request& request,
                  const Workers& workers) {
  const Criterion& criterion = *request.settings.criterion;
  Fit fit;
  fit.tree = grow(source, request.settings, workers);
  const auto leaves = constant_leaves(fit.tree);
  const Path path = find_path(fit, *leaves, request.cp);
  fit.shrink = request.shrink.value_or(0) * units.weight;
  if (leaves->changes(fit.shrink)) {
    const Tree grown = fit.tree;
    leaves->fit(fit.tree, fit.shrink, workers.monitor());
    if (grown.classes > 0) {
      measure_shares(fit.tree, grown, criterion);
    } else {
      measure_values(fit.tree, criterion);
    }
  }
  conclude(fit, path, units, criterion.degree());
  return fit;
}

}  // namespace cartreg
