#include "core/search/greedy/choose.h"

#include <algorithm>
#include <stdexcept>

#include "core/search/greedy/levels.h"
#include "core/tree/cut_point.h"

namespace cartreg {
namespace {

// The cut of column j that wins the tie among those that score `floor`.
std::optional<Choice> break_ties(const SplitRules& node, Index j, double floor,
                                 ScanColumn scan) {
  Choice choice{};
  Index after = kUnlimited;
  double left = 0;
  const auto consider = [&](const Candidate& cut) {
    if (cut.after > after) return;
    const bool mirrored = cut.is_mirrored();
    // At one place, missing-right is visited before missing-left, so these two
    // are the weights of the observed rows.
    const double right = cut.children[1].weight;
    if (cut.after == after &&
        (mirrored ? heavier(right, left) : !heavier(left, right)))
      return;
    after = cut.after;
    left = cut.children[0].weight;
    const Candidate::Child& first = cut.children[mirrored ? 1 : 0];
    const Candidate::Child& second = cut.children[mirrored ? 0 : 1];
    choice = {cut.split(node), cut.gain, first.n, {first.value, second.value}};
  };
  const CutScan::Visit visit(consider);
  CutScan out(node, floor, &visit);
  scan(j, out);
  if (after == kUnlimited) return std::nullopt;
  return choice;
}

}  // namespace

bool Candidate::is_mirrored() const {
  return levels != nullptr && levels->mirrors(*this);
}

Split Candidate::split(const SplitRules& node, Index most) const {
  if (levels != nullptr) return levels->split(*this, most);
  Split result;
  result.column = column;
  result.missing_left = has_missing
                            ? missing_left
                            : heavier(children[0].weight, children[1].weight);
  result.threshold = std::isnan(above)
                         ? kInfinity
                         : cut_point(below, above, node.column(column).scale,
                                     node.settings.digits);
  return result;
}

std::optional<Choice> choose_split(const SplitRules& node, double reached,
                                   const Workers& workers, ScanColumn scan,
                                   const double* known) {
  const Index width = node.table.width();
  Scratch<double> room(width);
  double* const scores = room.data();
  double best = reached;
  for (Index j = 0; j < width; ++j) {
    scores[j] = known != nullptr ? known[j] : kNaN;
    best = std::max(best, scores[j]);
  }
  std::atomic<double> rival{best};
  // Every legal split of two rows is the same one, so the first wins.
  const bool is_pair = node.n == 2 && !node.settings.self_sized;
  bool parted = false;
  (is_pair ? workers.alone() : workers).for_each(width, [&](std::size_t j) {
    if (parted || !std::isnan(scores[j])) return;
    if (node.n > 1000) workers.monitor().check();
    scores[j] = raise(rival, [&](double to_beat) {
      CutScan out(node, to_beat);
      scan(static_cast<Index>(j), out);
      return out.best();
    });
    if (is_pair) parted = std::isfinite(scores[j]);
  });
  best = -kInfinity;
  for (Index j = 0; j < width; ++j) best = std::max(best, scores[j]);
  // Only a penalty can make a split worse than none.
  if (!std::isfinite(best) || best < -node.summary.gain_slack)
    return std::nullopt;

  const double floor = node.tie_with(best);
  Index winner = 0;
  while (!(scores[winner] >= floor)) ++winner;
  if (auto choice = break_ties(node, winner, floor, scan)) return choice;
  // A known score was rounded in another way, and may just miss the tie here.
  if (known != nullptr) return choose_split(node, reached, workers, scan);
  throw std::logic_error("The best split was not found again.");
}

}  // namespace cartreg
