// What the losses have in common.
//
// A loss is a small class, made once per node from (NodeRows, Bounds):
//
//   row_loss(y, value), degree()   as in criterion.h, and static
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
//
// A loss that needs only sums can also be made from (Totals, Bounds), and has:
//
//   add_bin(side, histogram, i), add_row(side, y, w, i)
//   may_reach(floor)   a test of (left side, histogram, i), false only if no
//   cut
//                      in bin i or at its edges gains `floor`
#pragma once

#include <algorithm>
#include <cmath>

#include "core/data/sample.h"
#include "core/tree/tree.h"

namespace cartreg {

struct Summary {
  double weight = 0;
  double value = 0;
  double loss = 0;
  Stop stop = Stop::kNone;  // unless there is nothing to explain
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

}  // namespace cartreg
