// What the losses have in common.
//
// A loss is a small class, made once per node from (NodeRows, Bounds):
//
//   summary            the node's own value and loss
//   Side  side(column) an empty child for a split on that column
//   add(side, i)       puts the row at position i into it
//   Group group(run)   the rows of one level; add(side, group) puts them all in
//   key(group)         what levels are ranked by
//   Part  close(side)  the child as it stands, with members `n` and `weight`
//   value(part), loss(part), admits(part), gain(left, right)
//
//   kSubtracts     rest(side) gives the other child accurately, by subtraction,
//                  and falls_short_of(gain) a quick test of a side
//   kRanksExactly  the best set of levels is always a prefix of their ranking
//   kTrySubsets    if not, up to this many levels every subset is tried
#pragma once

#include <algorithm>
#include <cmath>

#include "core/data/sample.h"
#include "core/search/settings.h"

namespace cartreg {

// The range that monotone constraints leave for a node's value.
struct Bounds {
  double lower = -kInfinity;
  double upper = kInfinity;

  double clip(double value) const {
    return std::min(std::max(value, lower), upper);
  }
};

struct Summary {
  double weight = 0;
  double value = 0;
  double loss = 0;
  bool varies = false;
  // How far rounding, of the sums and of the response itself, may move a gain
  // and a child's value.
  double gain_slack = 0;
  double value_slack = 0;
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

// The rounding error expected in a sum of n terms, relative to its size.
inline double sum_rounding(Index n) {
  return (8 + 4 * std::sqrt(static_cast<double>(n))) * kEpsilon;
}

// Half the Poisson deviance of mean * (1 + excess) about mean, per unit of
// mean.
inline double poisson_excess(double excess) {
  return excess <= -1 ? 1 : (1 + excess) * std::log1p(excess) - excess;
}

// The loss of predicting `value` for one response of weight 1.
inline double row_loss(Criterion criterion, double y, double value) {
  if (criterion == Criterion::kSquared) return (y - value) * (y - value);
  if (criterion == Criterion::kAbsolute) return std::abs(y - value);
  // A fold may hold only zeros; its loss must still be a number.
  const double mean = std::max(value, y * 0x1p-200);
  return mean > 0 ? 2 * mean * poisson_excess((y - mean) / mean) : 0;
}

// The power of the response's unit that a loss is measured in.
inline int loss_power(Criterion criterion) {
  return criterion == Criterion::kSquared ? 2 : 1;
}

}  // namespace cartreg
