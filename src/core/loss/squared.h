// Squared error. Sums are of residuals from the node's mean, so a large common
// offset in the response costs no precision.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/loss/loss.h"
#include "core/util/pair.h"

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
};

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

  SquaredError(const NodeRows& rows, Bounds bounds) : rows_(rows) {
    Pair weights{};
    Pair sums{};
    Pair lows{rows.y[0], rows.y[0]};
    Pair highs = lows;
    each_pair(0, rows.n, [&](Pair y, Pair w) {
      weights += w;
      sums += w * y;
      lows = lesser(lows, y);
      highs = greater(highs, y);
    });
    const double weight = both(weights);
    const double lowest = std::min(lows[0], lows[1]);
    const double highest = std::max(highs[0], highs[1]);
    const Bounds range{lowest, highest};
    centre_ = range.clip(both(sums) / weight);

    // Summed in blocks, since a right child is found by subtraction from this
    // total, and one long sum of like terms would drift enough to break ties.
    constexpr Index kBlock = 128;
    long double residual = 0;
    Pair squares{};
    Pair absolutes{};
    for (Index first = 0; first < rows.n; first += kBlock) {
      Pair residuals{};
      each_pair(first, std::min(first + kBlock, rows.n),
                [&, centre = centre_](Pair y, Pair w) {
                  const Pair weighted = w * (y - centre);
                  residuals += weighted;
                  squares += weighted * (y - centre);
                  absolutes += greater(weighted, -weighted);
                });
      residual += both(residuals);
    }
    total_ = {rows.n, weight, static_cast<double>(residual), both(squares)};
    absolute_ = both(absolutes);
    reach_ = std::max(highest - centre_, centre_ - lowest);

    const double mean = range.clip(value(total_));
    const double magnitude = std::max(-lowest, highest);
    summary.weight = weight;
    summary.value = bounds.clip(mean);
    summary.loss =
        loss(total_) + weight * (summary.value - mean) * (summary.value - mean);
    summary.varies = lowest < highest;
    summary.gain_slack = sum_rounding(rows.n) * total_.spread +
                         4 * kEpsilon * magnitude * absolute_;
    summary.value_slack =
        sum_rounding(rows.n) * reach_ + 4 * kEpsilon * magnitude;
  }

  Side side(Index /*column*/) const { return {}; }
  void add(Side& side, Index i) const {
    const double r = residual(i);
    side += {1, weight_of(i), weight_of(i) * r, weight_of(i) * r * r};
  }
  void add(Side& side, const Group& group) const { side += group; }
  Group group(Run run) const {
    Sums sums;
    for (const Entry& entry : run) add(sums, entry.position);
    return sums;
  }
  double key(const Group& group) const { return group.sum / group.weight; }

  Part close(const Side& side) const { return side; }
  Part rest(const Side& side) const {
    return {total_.n - side.n, total_.weight - side.weight,
            total_.sum - side.sum, total_.spread - side.spread};
  }
  double value(const Part& part) const { return centre_ + key(part); }
  double loss(const Part& part) const {
    return std::max(0.0, part.spread - part.sum * key(part));
  }
  bool admits(const Part& /*part*/) const { return true; }

  // W_left W_right / W times the squared difference of the children's means.
  double gain(const Part& left, const Part& right) const {
    const double gap = left.sum * right.weight - right.sum * left.weight;
    return gap * gap / (left.weight * right.weight * total_.weight);
  }

  // A test of a left child, true only if its cut gains less than `floor`. It
  // needs no division.
  auto falls_short_of(double floor) const {
    const double mean = key(total_);
    const double limit = floor * (1 - 0x1p-20) / total_.weight;
    return [mean, limit, total = total_.weight](const Side& left) {
      const double sum = left.sum - mean * left.weight;
      return sum * sum < limit * left.weight * (total - left.weight);
    };
  }

  const Sums& total() const { return total_; }
  double weight_of(Index i) const { return Weighted ? rows_.w[i] : 1.0; }
  double residual(Index i) const { return rows_.y[i] - centre_; }
  double absolute() const { return absolute_; }  // sum of w |residual|
  double reach() const { return reach_; }        // the largest |residual|

  Summary summary;

 private:
  // Calls visit(y, w) on two rows at a time. An odd row's twin has no weight.
  template <class Visit>
  void each_pair(Index begin, Index end, Visit&& visit) const {
    const double* y = rows_.y;
    std::size_t i = begin;
    for (; i + 1 < end; i += 2) {
      visit(load_pair(y + i), Weighted ? load_pair(rows_.w + i) : Pair{1, 1});
    }
    if (i < end) visit(Pair{y[i], y[i]}, Pair{weight_of(end - 1), 0});
  }

  NodeRows rows_;
  Sums total_;
  double centre_ = 0;
  double absolute_ = 0;
  double reach_ = 0;
};

inline Summary squared_summary(const NodeRows& rows) {
  return rows.w != nullptr ? SquaredError<true>(rows, {}).summary
                           : SquaredError<false>(rows, {}).summary;
}

}  // namespace cartreg
