#include "core/fit/fit.h"

#include <algorithm>
#include <utility>

#include "core/search/criterion.h"
#include "core/search/greedy/grow.h"
#include "core/search/optimal/optimiser.h"

namespace cartreg {
namespace {

// The strengths to try, in working units. Those of the grid are in rows of
// average weight.
std::vector<double> strengths(const Request& request, const Sample& sample,
                              const Node& root) {
  if (request.shrink) return {*request.shrink * sample.units().weight};
  std::vector<double> grid{0, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000};
  for (double& strength : grid) strength *= root.weight / root.n;
  return grid;
}

}  // namespace

Fit fit(const Sample& sample, RowStore& store, const Request& request,
        const Workers& workers) {
  const Settings& settings = request.settings;
  const Criterion& criterion = *settings.criterion;
  const Index folds = request.folds.count;
  workers.monitor().expect(sample.rows().size() *
                           std::max<std::uint64_t>(folds, 1));

  Fit fit;
  for (Index j = 0; j < sample.table().width(); ++j)
    fit.has_missing.push_back(store.has_missing(j));
  std::optional<Optimiser> optimiser;
  if (request.time_limit) {
    optimiser.emplace(sample, store, settings, *request.time_limit, folds,
                      workers);
    Optimised optimised = optimiser->grow(workers);
    fit.tree = std::move(optimised.tree);
    fit.proven = optimised.proven;
    fit.timed_out = optimised.timed_out;
  } else if (request.search) {
    fit.tree = request.search(sample, sample.rows(), settings, workers);
  } else {
    const auto source = store.source(sample.rows(), folds == 0, workers);
    fit.tree = grow(*source, settings, workers);
    fit.by_leaf = source->take_rows();
  }

  const auto leaves = criterion.leaves(fit.tree, sample, sample.rows());
  const Path path = find_path(fit, *leaves, request.cp);
  const std::vector<double> tried =
      strengths(request, sample, fit.tree.nodes[0]);
  fit.shrink = tried.front();
  if (folds > 0) {
    const auto grow_fold = [&](const Rows& rows, const Workers& team) {
      if (request.search) return request.search(sample, rows, settings, team);
      return optimiser ? optimiser->grow_fold(rows, team)
                       : grow(*store.source(rows, false, team), settings, team);
    };
    fit.validated = cross_validate(
        {sample, criterion, request.folds, grow_fold, fit.cps, fit.unit,
         criterion.score_unit(fit.tree, fit.unit), tried, request.rule},
        workers);
    fit.shrink = fit.validated->strength;
  }
  fit_leaves(fit, *leaves, sample, criterion, workers);
  conclude(fit, path, sample.units(), criterion.degree());
  return fit;
}

Path find_path(Fit& fit, const LeafFitter& leaves, double cp) {
  fit.unit = leaves.baseline() > 0 ? leaves.baseline() : 1;
  set_penalties(fit.tree, fit.unit);
  Path path(fit.tree, cp);
  fit.cps = path.cps();
  return path;
}

void fit_leaves(Fit& fit, const LeafFitter& leaves, const Sample& sample,
                const Criterion& criterion, const Workers& workers) {
  if (!leaves.changes(fit.shrink)) return;
  Tree& tree = fit.tree;
  leaves.fit(tree, fit.shrink, workers.monitor());
  leaves.credit(tree);

  // The rows are summed in parts, whose number does not depend on the threads.
  const Rows& rows = sample.rows();
  const std::size_t parts = std::clamp<std::size_t>(
      rows.size() / std::max<std::size_t>(tree.size(), 16384), 1, 16);
  std::vector<std::vector<double>> losses(parts);
  workers.for_each(parts, [&](std::size_t part) {
    losses[part].resize(tree.size());
    for (std::size_t i = rows.size() * part / parts,
                     end = rows.size() * (part + 1) / parts;
         i < end; ++i) {
      if (i % 1024 == 0) workers.monitor().check();
      const Index row = rows[i];
      tree.descend(sample.table(), row, [&](Index node) {
        losses[part][node] +=
            sample.weight(row) * criterion.loss_at(tree, node, sample, row);
      });
    }
  });
  for (Index i = 0; i < tree.size(); ++i) {
    tree.nodes[i].loss = 0;
    for (const std::vector<double>& part : losses)
      tree.nodes[i].loss += part[i];
  }
}

void conclude(Fit& fit, const Path& path, const Units& units, double degree) {
  fit.leaves = path.leaves(fit.tree);
  fit.errors = path.losses(fit.tree);
  prune(fit.tree,
        fit.validated ? fit.cps[fit.validated->size] : fit.cps.back());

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

}  // namespace cartreg
