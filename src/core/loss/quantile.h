// Pinball loss about a weighted quantile. Absolute error is the median's,
// doubled. Where a gap between responses has exactly the quantile's share of
// the weight below it, the quantile is the middle of the gap.
//
// A child is a set of the ranks of the node's responses, with a cursor at its
// quantile. Adding a row takes one step, and seldom moves the quantile far.
#pragma once

#include <cstdint>
#include <vector>

#include "core/loss/loss.h"

namespace cartreg {

struct Pinball {
  double share;  // of the weight that lies below the quantile
  double scale;  // 2 for absolute error, and otherwise 1
};

class QuantileLoss {
 public:
  struct RankSums {
    Index n = 0;
    double weight = 0;
    double sum = 0;  // of weighted residuals from the node's quantile

    void add(const RankSums& other) {
      n += other.n;
      weight += other.weight;
      sum += other.sum;
    }
    void remove(const RankSums& other) {
      *this = n == other.n ? RankSums()
                           : RankSums{n - other.n, weight - other.weight,
                                      sum - other.sum};
    }
  };
  struct Block {  // of 64 ranks
    std::uint64_t members = 0;
    RankSums sums;
  };
  struct Cursor {
    Index rank;
    RankSums below;
  };
  struct Side : RankSums {
    std::vector<Block> blocks;
    mutable Cursor cursor;
    bool needs_value;
  };
  struct Part {
    Index n;
    double weight;
    double value;  // any point of a gap, unless the column is constrained
    double loss;
  };
  using Group = Run;
  static constexpr bool kSubtracts = false;
  // Ranking levels by their quantiles need not find the best set.
  static constexpr bool kRanksExactly = false;
  static constexpr Index kTrySubsets = 8;

  static double row_loss(double y, double value, Pinball pinball) {
    const double r = y - value;
    return pinball.scale * std::max(pinball.share * r, (pinball.share - 1) * r);
  }

  QuantileLoss(const NodeRows& rows, Bounds bounds, Pinball pinball);

  Side side(Index column) const {
    return {{},
            std::vector<Block>(rows_.n / 64 + 1),
            {middle_, {}},
            rows_.table->columns[column].direction != 0};
  }
  void add(Side& side, Index i) const {
    const Index rank = rank_.empty() ? i : rank_[i];
    const RankSums added = sums_at(rank);
    Block& block = side.blocks[rank / 64];
    block.members |= std::uint64_t{1} << (rank % 64);
    block.sums.add(added);
    side.add(added);
    const Index below = rank < side.cursor.rank ? 1 : 0;
    side.cursor.below.add({below, below * added.weight, below * added.sum});
  }
  void add(Side& side, const Group& group) const {
    for (const Entry& entry : group) add(side, entry.position);
  }
  // Many rows that are in the order of their responses, as a bit for each.
  std::vector<Block> blocks_of(const std::uint64_t* members) const;
  void add(Side& side, const std::vector<Block>& blocks) const;
  Group group(Run run) const { return run; }
  double key(const Group& group) const;

  Part close(const Side& side) const;
  double value(const Part& part) const { return part.value; }
  double loss(const Part& part) const { return part.loss; }
  bool admits(const Part& /*part*/) const { return true; }
  double gain(const Part& left, const Part& right) const {
    return loss_ - left.loss - right.loss;
  }

  const Pinball& pinball() const { return pinball_; }
  // The first rank whose response is not below the node's quantile.
  Index middle() const { return middle_; }

  friend double chance_gain(const QuantileLoss& loss, const Chance& chance);

  Summary summary;

 private:
  RankSums sums_at(Index rank) const {
    const double weight = ranked_.weight(rank);
    return {1, weight, weight * (ranked_.y[rank] - summary.free_value)};
  }

  // Moves to the first member at which the running weight passes `limit`.
  void seek(const Side& side, Cursor& cursor, double limit) const;

  NodeRows rows_;
  Pinball pinball_;
  NodeRows ranked_;  // only `y` and `w`, by rank
  // Empty if the rows came in the order of their responses.
  Buffer<Index> rank_;
  Buffer<double> sorted_;
  Index middle_ = 0;
  double loss_ = 0;
};

}  // namespace cartreg
