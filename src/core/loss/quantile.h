// Absolute error about the weighted median. Where half the weight lies on each
// side of a gap, the median is the middle of the gap.
//
// A child is a Fenwick tree over the ranks of the node's responses, so adding a
// row and finding the median each take log n steps, whatever the weights.
#pragma once

#include <vector>

#include "core/loss/loss.h"

namespace cartreg {

class AbsoluteError {
 public:
  struct Mass {
    double weight = 0;
    double sum = 0;  // of weighted residuals from the node's median
  };
  struct Side {
    std::vector<Mass> cells;
    Mass total;
    Index n = 0;
    bool needs_value = false;
  };
  struct Part {
    Index n;
    double weight;
    double value;  // any median, unless the column is constrained
    double loss;
  };
  using Group = Run;
  static constexpr bool kSubtracts = false;
  // Ranking levels by their medians need not find the best set.
  static constexpr bool kRanksExactly = false;
  static constexpr Index kTrySubsets = 8;

  static double row_loss(double y, double value) { return std::abs(y - value); }
  static double degree() { return 1; }

  AbsoluteError(const NodeRows& rows, Bounds bounds);

  Side side(Index column) const;
  void add(Side& side, Index i) const;
  void add(Side& side, const Group& group) const {
    for (const Entry& entry : group) add(side, entry.position);
  }
  Group group(Run run) const { return run; }
  double key(const Group& group) const;

  Part close(const Side& side) const;
  double value(const Part& part) const { return part.value; }
  double loss(const Part& part) const { return part.loss; }
  bool admits(const Part& /*part*/) const { return true; }
  double gain(const Part& left, const Part& right) const {
    return loss_ - left.loss - right.loss;
  }

  Summary summary;

 private:
  NodeRows rows_;
  double median_ = 0;
  double loss_ = 0;
  Buffer<Index> rank_;       // by position
  Buffer<double> residual_;  // by rank
};

}  // namespace cartreg
