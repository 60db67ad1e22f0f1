// Poisson deviance. A child whose responses are all zero is not admitted,
// because it would predict zero, and any later count would have infinite loss.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/loss/squared.h"

namespace cartreg {

// Half the Poisson deviance of mean * (1 + excess) about mean, per unit of
// mean.
inline double poisson_excess(double excess) {
  return excess <= -1 ? 1 : (1 + excess) * std::log1p(excess) - excess;
}

class PoissonDeviance {
 public:
  struct Side : Sums {
    bool positive = false;
  };
  using Part = Side;
  using Group = Side;
  static constexpr bool kSubtracts = false;
  static constexpr bool kRanksExactly = true;
  static constexpr Index kTrySubsets = 0;

  static double row_loss(double y, double value) {
    // A fold may hold only zeros; its loss must still be a number.
    const double mean = std::max(value, y * 0x1p-200);
    return mean > 0 ? 2 * mean * poisson_excess((y - mean) / mean) : 0;
  }
  static double degree() { return 1; }

  PoissonDeviance(const NodeRows& rows, Bounds bounds)
      : summary(squared_summary(totals_of(rows))),
        rows_(rows),
        mean_(summary.value),
        deviance_(rows.n) {
    double deviance = 0;
    double rounding = 0;
    for (Index i = 0; i < rows.n; ++i) {
      const double y = rows.y[i];
      deviance_[i] = rows.weight(i) * row_loss(y, mean_);
      deviance += deviance_[i];
      rounding += rows.weight(i) * std::abs(y - mean_);
    }
    summary.value = bounds.clip(mean_);
    summary.loss = deviance + summary.weight * row_loss(mean_, summary.value);
    summary.gain_slack = sum_rounding(rows.n) * (deviance + 4 * rounding);
  }

  Side side(Index /*column*/) const { return {}; }
  void add(Side& side, Index i) const {
    const double w = rows_.weight(i);
    side += {1, w, w * (rows_.y[i] - mean_), deviance_[i]};
    side.positive = side.positive || rows_.y[i] > 0;
  }
  void add(Side& side, const Group& group) const {
    side += group;
    side.positive = side.positive || group.positive;
  }
  Group group(Run run) const {
    Group sums;
    for (const Entry& entry : run) add(sums, entry.position);
    return sums;
  }
  double key(const Group& group) const { return group.sum / group.weight; }

  Part close(const Side& side) const { return side; }
  double value(const Part& part) const { return mean_ + key(part); }
  double loss(const Part& part) const {
    return std::max(0.0, part.spread - removed(part));
  }
  bool admits(const Part& part) const { return part.positive; }
  double gain(const Part& left, const Part& right) const {
    return removed(left) + removed(right);
  }

  Summary summary;

 private:
  // The deviance saved by giving these rows their own mean.
  double removed(const Part& part) const {
    const double expected = part.weight * mean_;
    return 2 * expected * poisson_excess(part.sum / expected);
  }

  NodeRows rows_;
  double mean_;
  Buffer<double> deviance_;
};

}  // namespace cartreg
