// What the scan needs of a loss. The rest of the core sees loss_function.h.
//
// A loss is a small class, made once per node from (NodeRows, Bounds) and any
// parameter:
//
//   summary            the node's own value and loss
//   Side  side(column) an empty child for a split on that column
//   add(side, i)       puts the row at position i into it
//   Group group(run)   the rows of one level; add(side, group) puts them all in
//   key(group)         what levels are ranked by, unless it has `ranking_key()`
//   Part  close(side)  the child as it stands, with members `n` and `weight`
//   value(part), loss(part), admits(part), gain(left, right)
//
//   kSubtracts     rest(side) gives the other child accurately, by subtraction
//   kRanksExactly  the best set of levels is always a prefix of their ranking
//   kTrySubsets    if not, up to this many levels every subset is tried
//
// It may have falls_short_of(floor), a quick test of a left side that is true
// only if its cut gains less. It must if it subtracts.
//
// A loss that needs only sums can also be made from (Totals, Bounds), and has:
//
//   kExtra             what it needs of a bucket
//   add_bin(side, histogram, i), add_row(side, y, w, i)
//   may_reach(floor)   a test of (left side, histogram, i), false only if no
//                      cut in bin i or at its edges gains `floor`
#pragma once

#include <algorithm>
#include <cmath>
#include <type_traits>
#include <vector>

#include "core/data/totals.h"
#include "core/tree/tree.h"

namespace cartreg {

struct Summary {
  double weight = 0;
  double value = 0;
  double free_value = 0;  // before the bounds
  double loss = 0;
  Stop stop = Stop::kNone;  // unless there is nothing to explain
  // How far rounding, of the sums and of the response itself, may move a gain
  // and a child's value.
  double gain_slack = 0;
  double value_slack = 0;
  // Pearson's statistic, in the units of a gain: see `Chance`.
  double noise = 0;
  std::vector<double> shares = {};  // of any classes
};

// A row in a column's sorted order. Equal values share a rank.
struct Entry {
  Index position;
  Index rank;
};

struct Run {
  const Entry* first;
  const Entry* last;

  const Entry* begin() const { return first; }
  const Entry* end() const { return last; }
};

// The sums of some rows, for a loss whose groups are sides.
template <class Loss>
typename Loss::Group gather(const Loss& loss, Run run) {
  typename Loss::Group sums = loss.side(0);
  for (const Entry& entry : run) loss.add(sums, entry.position);
  return sums;
}

// A function that gives a level's key, among the `count` observed `groups`.
template <class Loss>
auto ranking_key(const Loss& loss, const typename Loss::Group* /*groups*/,
                 Index /*count*/) {
  return [&loss](const typename Loss::Group& group) { return loss.key(group); };
}

// What a node gains by chance if each of its levels gets a value of its own.
//
// Dividing n cases at random among L levels explains (L - 1) / (n - 1) of their
// sum of squares, and for other losses that share of Pearson's statistic. With
// weights, n is the node's weight over that of a typical case.
struct Chance {
  Index levels;
  Index rows;
  double weight;
  // A typical case's weight in each class, or else in all. If it is empty, the
  // node's mean weight stands in.
  const std::vector<double>& case_weights;

  double case_weight(Index k = 0) const {
    return case_weights.empty() ? weight / rows : case_weights[k];
  }
  double share(double typical) const {
    return weight > levels * typical
               ? (levels - 1) * typical / (weight - typical)
               : 1;
  }
};

template <class Loss>
double chance_gain(const Loss& loss, const Chance& chance) {
  return loss.summary.noise * chance.share(chance.case_weight());
}

// A deviance has no loss about a rate of 0, so a node without events predicts
// this share of the mean of the nearest node above it that has some.
inline constexpr double kEventlessShare = 0.01;

// Whether a loss leaves `summary.loss` as NaN until its `measure()` is called.
// A tree's rows are then measured only once, in its leaves.
template <class Loss>
inline constexpr bool kDefersLoss = false;

template <class Loss, class = void>
inline constexpr bool kScreens = false;
template <class Loss>
inline constexpr bool
    kScreens<Loss, std::void_t<decltype(&Loss::falls_short_of)>> = true;

}  // namespace cartreg
