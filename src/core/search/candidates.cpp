#include "core/search/candidates.h"

#include <map>
#include <utility>

#include "core/loss/with_loss.h"
#include "core/search/sorted_search.h"

namespace cartreg {

std::vector<CandidateSplit> candidate_splits(const Sample& sample,
                                             const Settings& settings,
                                             Bounds bounds,
                                             const Workers& workers) {
  const Cases cases(sample, sample.rows());
  const NodeRows rows = cases.all();
  const SortedColumns sorted(rows, 0, workers);
  bounds = {bounds.lower * sample.response_unit(),
            bounds.upper * sample.response_unit()};

  std::vector<CandidateSplit> candidates;
  with_loss(settings, sample.weighted(), [&](auto tag) {
    using Loss = typename decltype(tag)::Type;
    const Loss loss(rows, bounds);
    if (!loss.summary.varies) return;
    const NodeContext<Loss> node{loss, rows, settings, bounds,
                                 workers.monitor()};
    const auto shown = [&](const auto& part) {
      const double value = loss.loss(part);
      return value > loss.summary.gain_slack
                 ? sample.user_loss(value, loss_power(settings.criterion))
                 : 0;
    };
    for (Index j = 0; j < sample.table().width(); ++j) {
      workers.monitor().check();
      with_sorted_cuts(
          node, j, sorted.column(j, 0, rows.n), [&](const auto& cuts) {
            std::map<std::pair<Index, bool>, CandidateSplit> by_cut;
            cuts.each(-kInfinity, [&](const auto& cut, double /*gain*/) {
              CandidateSplit candidate{cuts.split(cut), shown(cut.left),
                                       shown(cut.right)};
              if (cuts.mirrors(cut))
                std::swap(candidate.left_loss, candidate.right_loss);
              by_cut[{cut.after, cut.missing_left}] = std::move(candidate);
            });
            for (auto& entry : by_cut)
              candidates.push_back(std::move(entry.second));
          });
    }
  });
  return candidates;
}

}  // namespace cartreg
