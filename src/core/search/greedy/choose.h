// Picks a node's split from the candidates of all its columns.
#pragma once

#include <algorithm>
#include <atomic>
#include <optional>
#include <stdexcept>
#include <vector>

#include "core/search/greedy/scan.h"
#include "core/search/row_source.h"

namespace cartreg {

// Returns best(known), and raises `rival` to it. That is only a hint, which
// spares the scans work: a lost update does no harm.
template <class Best>
double raise(std::atomic<double>& rival, Best&& best) {
  const double known = rival.load(std::memory_order_relaxed);
  const double gain = best(known);
  if (gain > known) rival.store(gain, std::memory_order_relaxed);
  return gain;
}

// The best gain, if it ties with or beats `rival`, and otherwise anything less.
template <class Loss, class Cuts>
double best_gain(const NodeContext<Loss>& node, const Cuts& cuts,
                 double rival) {
  double best = -kInfinity;
  double floor = node.tie_with(rival);
  cuts.each(floor, [&](const auto& /*cut*/, double gain) {
    best = std::max(best, gain);
    if (gain > rival) {
      rival = gain;
      floor = node.tie_with(gain);
    }
  });
  return best;
}

// Of the cuts that gain at least `floor`: the lowest, and then the one that
// sends missing values to the larger child.
template <class Loss, class Cuts>
Choice first_reaching(const Loss& loss, const Cuts& cuts, double floor) {
  typename Cuts::Candidate first{kUnlimited, false, {}, {}};
  cuts.each(floor, [&](const auto& cut, double gain) {
    if (gain < floor || cut.after > first.after) return;
    // At one place, missing-right is visited before missing-left, so these two
    // are the weights of the observed rows.
    const double left = first.left.weight;
    const double right = cut.right.weight;
    if (cut.after < first.after ||
        (cuts.mirrors(cut) ? !heavier(right, left) : heavier(left, right))) {
      first = cut;
    }
  });
  if (first.after == kUnlimited)
    throw std::logic_error("The best split was not found again.");
  const bool swap = cuts.mirrors(first);
  const auto& left = swap ? first.right : first.left;
  const auto& right = swap ? first.left : first.right;
  return {cuts.split(first),
          loss.gain(first.left, first.right),
          left.n,
          {loss.value(left), loss.value(right)}};
}

// `with_cuts(j, use)` calls use(cuts) on column j's `NumericCuts` or
// `LevelCuts`, or not at all if the column cannot win. Ties go to the earliest
// column. Empty if no split is legal. No gain below `reached` is of interest.
template <class Loss, class WithCuts>
std::optional<Choice> choose_split(const NodeContext<Loss>& node,
                                   double reached, const Workers& workers,
                                   WithCuts&& with_cuts) {
  const Index width = node.table.width();
  Scratch<double> room(width);
  double* const gains = room.data();
  std::fill_n(gains, width, -kInfinity);
  std::atomic<double> rival{reached};
  // Every legal split of two rows is the same one, so the first wins.
  bool parted = false;
  (node.n == 2 ? workers.alone() : workers).for_each(width, [&](std::size_t j) {
    if (node.n > 1000) workers.monitor().check();
    if (parted) return;
    with_cuts(static_cast<Index>(j), [&](const auto& cuts) {
      gains[j] = raise(
          rival, [&](double known) { return best_gain(node, cuts, known); });
      if (node.n == 2) parted = std::isfinite(gains[j]);
    });
  });
  double best = -kInfinity;
  for (Index j = 0; j < width; ++j) best = std::max(best, gains[j]);
  // Only the charges of linear leaves can make a split worse than none.
  if (!std::isfinite(best) || best < -node.loss.summary.gain_slack)
    return std::nullopt;

  const double floor = node.tie_with(best);
  Index winner = 0;
  while (gains[winner] < floor) ++winner;
  std::optional<Choice> choice;
  with_cuts(winner, [&](const auto& cuts) {
    // The second scan may round differently from the first.
    choice =
        first_reaching(node.loss, cuts,
                       std::min(floor, gains[winner] - std::abs(gains[winner]) *
                                                           8 * kEpsilon));
  });
  return choice;
}

}  // namespace cartreg
