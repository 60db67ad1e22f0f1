// Squared error about a short linear equation, plus a penalty for each term.
//
// A child may use its parent's best regressors and the column being split, so
// a bend is found even where the parent sees no slope.
#pragma once

#include <vector>

#include "core/loss/loss.h"
#include "core/search/greedy/row_sums.h"

namespace cartreg {

class LinearError {
 public:
  struct Side : RowSums {
    RowValues values;
    bool legal;  // whether its column may be split
  };
  struct Part {
    Index n;
    double weight;
    double loss;  // with its penalties
    bool legal;
  };
  struct Group {
    RowSums sums;
    double residual = 0;  // the weighted sum of those from the node's equation
  };
  static constexpr bool kSubtracts = false;
  static constexpr bool kRanksExactly = false;
  static constexpr Index kTrySubsets = 0;
  static constexpr Index kFewestRows = 4;

  LinearError(const NodeRows& rows, Bounds bounds);

  bool may_split(Index column) const {
    return std::count(rounded_.begin(), rounded_.end(), column) == 0;
  }
  Side side(Index column) const {
    return {{}, values(column), may_split(column)};
  }
  void add(Side& side, Index i) const;
  void add(Side& side, const Group& group) const;
  Group group(Run run) const;
  // Levels rank by what the node's equation leaves unexplained.
  double key(const Group& group) const {
    return group.residual / group.sums.weight();
  }

  Part close(const Side& side) const { return close(side, side.legal); }
  Part close(const RowSums& side, bool legal = true) const;
  double value(const Part& /*part*/) const { return summary.value; }
  double loss(const Part& part) const { return part.loss; }
  bool admits(const Part& part) const { return part.legal; }
  double gain(const Part& left, const Part& right) const {
    return summary.loss - left.loss - right.loss;
  }

  const NodeRows& rows() const { return rows_; }
  RowValues values(Index column) const {
    const Buffer<double>& extra = extras_[column];
    return {shared_.data(), extra.empty() ? nullptr : extra.data(), rows_.w};
  }
  double penalty() const { return penalty_; }

  Summary summary;

 private:
  NodeRows rows_;
  Buffer<RowValues::Shared> shared_;    // by position
  std::vector<Buffer<double>> extras_;  // by column
  Buffer<double> residuals_;            // from the node's own equation
  std::vector<Index> rounded_;          // columns
  double penalty_ = 0;
};

}  // namespace cartreg
