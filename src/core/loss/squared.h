// Squared error about the mean.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/data/histogram.h"
#include "core/data/totals.h"
#include "core/loss/loss.h"

namespace cartreg {

struct Sums {
  Index n = 0;
  double weight = 0;
  double sum = 0;     // of weighted residuals
  double spread = 0;  // the rows' loss about the node's mean

  void operator+=(const Sums& other) {
    n += other.n;
    weight += other.weight;
    sum += other.sum;
    spread += other.spread;
  }
  void operator+=(const Bin& bin) {
    n += bin.n;
    weight += bin.weight;
    sum += bin.sum;
  }
};

inline Summary squared_summary(const Totals& totals, Bounds bounds = {}) {
  const double mean = totals.mean();
  const double magnitude = std::max(-totals.lowest, totals.highest);
  Summary summary;
  summary.weight = totals.weight;
  summary.free_value = mean;
  summary.value = bounds.clip(mean);
  summary.noise =
      std::max(0.0, totals.squares - totals.sum * (totals.sum / totals.weight));
  summary.loss = summary.noise + totals.weight * (summary.value - mean) *
                                     (summary.value - mean);
  if (totals.lowest == totals.highest) summary.stop = Stop::kConstant;
  summary.gain_slack = sum_rounding(totals.n) * totals.squares +
                       4 * kEpsilon * magnitude * totals.absolute;
  summary.value_slack =
      sum_rounding(totals.n) * totals.reach() + 4 * kEpsilon * magnitude;
  return summary;
}

template <bool Weighted>
class SquaredError {
 public:
  using Side = Sums;
  using Part = Sums;
  using Group = Sums;
  // A difference of weights could lose the light rows beside heavy ones.
  static constexpr bool kSubtracts = !Weighted;
  static constexpr bool kRanksExactly = true;
  static constexpr Index kTrySubsets = 0;
  static constexpr Extra kExtra = Extra::kNothing;

  SquaredError(const Totals& totals, Bounds bounds)
      : summary(squared_summary(totals, bounds)), totals_(totals) {}
  SquaredError(const NodeRows& rows, Bounds bounds)
      : SquaredError(totals_of(rows), bounds) {
    rows_ = rows;
  }

  Side side(Index /*column*/) const { return {}; }
  void add(Side& side, Index i) const { add_row(side, rows_.y, rows_.w, i); }
  void add(Side& side, const Group& group) const { side += group; }
  void add_row(Side& side, const double* y, const double* w, Index i) const {
    const double weight = Weighted ? w[i] : 1.0;
    const double r = y[i] - totals_.centre;
    side += Sums{1, weight, weight * r, weight * r * r};
  }
  void add_bin(Side& side, const Histogram& histogram, Index i) const {
    side += histogram.bins[i];
  }
  Group group(Run run) const { return gather(*this, run); }
  double key(const Group& group) const { return group.sum / group.weight; }

  Part close(const Side& side) const { return side; }
  Part rest(const Side& side) const {
    return {totals_.n - side.n, totals_.weight - side.weight,
            totals_.sum - side.sum, totals_.squares - side.spread};
  }
  double value(const Part& part) const { return totals_.centre + key(part); }
  double loss(const Part& part) const {
    return std::max(0.0, part.spread - part.sum * key(part));
  }
  bool admits(const Part& /*part*/) const { return true; }

  // W_left W_right / W times the squared difference of the children's means.
  double gain(const Part& left, const Part& right) const {
    const double difference = left.sum * right.weight - right.sum * left.weight;
    return difference * difference /
           (left.weight * right.weight * totals_.weight);
  }

  // A test of a left child, true only if its cut gains less than `floor`. It
  // needs no division.
  auto falls_short_of(double floor) const {
    const double total = totals_.weight;
    return [mean = totals_.sum / total, limit = floor * (1 - 0x1p-20) / total,
            all = Weighted ? totals_.least_weight() : total,
            slack = totals_.sum_slack()](const Side& left) {
      double sum = left.sum - mean * left.weight;
      if constexpr (Weighted) {
        if (left.weight >= all) return false;
        sum = std::abs(sum) + slack;
      }
      return sum * sum < limit * left.weight * (all - left.weight);
    };
  }

  // A cut in a bucket gains at most S^2 / W_left + S^2 / W_right, where S is
  // the furthest that the running sum strays there. At the ends, where a weight
  // is near 0, it helps that no child's mean lies beyond the furthest row.
  auto may_reach(double floor) const {
    return [floor, slack = totals_.sum_slack(), weight = totals_.least_weight(),
            reach = totals_.reach()](const Side& left,
                                     const Histogram& histogram, Index i) {
      const auto cap = [=](double sum, double child) {
        return sum < reach * child ? sum * sum / child : sum * reach;
      };
      const Bin& bin = histogram.bins[i];
      const double sum =
          std::abs(left.sum + bin.sum / 2) + bin.absolute / 2 + slack;
      const double right = std::max(weight - left.weight - bin.weight, 0.0);
      return !(sum * sum * (left.weight + right) <
                   floor * left.weight * right ||
               cap(sum, left.weight) + cap(sum, right) < floor);
    };
  }

  Summary summary;

 private:
  Totals totals_;
  NodeRows rows_{};
};

}  // namespace cartreg
