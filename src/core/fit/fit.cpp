#include "core/fit/fit.h"

#include <algorithm>
#include <utility>

#include "core/fit/size.h"
#include "core/loss/node_losses.h"
#include "core/source/memory/memory_rows.h"

namespace cartreg {
namespace {

// The strengths to try, in working units. Those of the grid are in cases of
// average weight.
std::vector<double> strengths(const Request& request, const Sample& sample) {
  if (request.shrink) return {*request.shrink * sample.units().weight};
  std::vector<double> grid{0, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000};
  const double average = sample.total_weight() / sample.total_cases();
  for (double& strength : grid) strength *= average;
  return grid;
}

// A fold takes some of a row's count, which changes the weights of its copies,
// so it cannot share the whole sample's store. An optimal search is told of
// twice the folds, as together they have half of its time.
Tree grow_recounted(const Sample& part, const Request& request,
                    const Workers& workers) {
  MemoryStore store(part, request.settings, workers);
  const auto folds = static_cast<Index>(2 * request.folds.list.size());
  return request.search({part, store, request.settings, folds}, workers)
      ->grow_fold(part.rows(), workers);
}

}  // namespace

Fit fit(const Sample& sample, RowStore& store, const Request& request,
        const Workers& workers) {
  const Settings& settings = request.settings;
  const LossFunction& loss = *settings.loss;
  const auto folds = static_cast<Index>(request.folds.list.size());
  workers.monitor().expect(sample.rows().size() *
                           std::max<std::uint64_t>(folds, 1));
  // Growing may use up the store.
  std::vector<bool> has_missing(sample.table().width());
  for (Index j = 0; j < has_missing.size(); ++j)
    has_missing[j] = store.has_missing(j);

  const auto search =
      request.search({sample, store, settings, folds, request.cp}, workers);
  Grown grown = search->grow(workers);
  const auto leaves =
      settings.leaf_model->fitter(grown.tree, sample, sample.rows(), workers);
  const std::vector<double> tried = strengths(request, sample);
  FillSteps steps{
      *leaves, [&](Tree& tree) { losses_on_rows(tree, loss, sample, workers); },
      request.cp, tried.front()};
  if (folds > 0) {
    steps.validate = [&](const Fit& whole) {
      const auto grow_fold = [&](const Sample& part, const Workers& team) {
        return part.has_counts() ? grow_recounted(part, request, team)
                                 : search->grow_fold(part.rows(), team);
      };
      return cross_validate(
          {sample, settings, request.folds, grow_fold, whole.cps, whole.unit,
           loss.score_unit(whole.tree, whole.unit), tried, request.rule},
          workers);
    };
  }
  Fit result =
      fill_in(std::move(grown), steps, sample.units(), loss, workers.monitor());
  count_cases(result.tree, sample);
  result.has_missing = std::move(has_missing);
  return result;
}

Fit fit(RowSource& source, const Units& units, const Request& request,
        const Workers& workers) {
  const LossFunction& loss = *request.settings.loss;
  const Tree grown = grow(source, request.settings, workers);
  return fill_in({grown},
                 {*constant_leaves(grown),
                  [&](Tree& tree) { losses_from_sums(tree, loss, grown); },
                  request.cp, request.shrink.value_or(0) * units.weight},
                 units, loss, workers.monitor());
}

}  // namespace cartreg
