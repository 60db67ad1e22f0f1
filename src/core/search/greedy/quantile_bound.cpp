#include "core/search/greedy/quantile_bound.h"

#include "core/util/pair.h"

namespace cartreg {

// Some rows' weight and weighted residuals, before each start.
struct QuantileBound::Profile {
  std::array<Pair, kStretches + 1> before{};

  double weight() const { return before.back()[0]; }
  void operator+=(const Profile& other) {
    for (Index k = 0; k <= kStretches; ++k) before[k] += other.before[k];
  }
  void operator-=(const Profile& other) {
    for (Index k = 0; k <= kStretches; ++k) before[k] -= other.before[k];
  }
};

// Stretches are shortest near the node's quantile, where most children's lie.
QuantileBound::QuantileBound(const QuantileLoss& loss, const NodeRows& rows,
                             const Settings& settings)
    : loss_(loss), rows_(rows), settings_(settings), zero_(kStretches / 2) {
  const double middle = loss.middle();
  for (Index k = 0; k <= kStretches; ++k) {
    const double step = (static_cast<double>(k) - zero_) / zero_;
    const double room = k < zero_ ? middle : rows.n - middle;
    starts_[k] =
        static_cast<Index>(middle + room * step * (1 + 3 * std::abs(step)) / 4);
    const double move =
        rows.y[std::min(starts_[k], rows.n - 1)] - loss.summary.free_value;
    moves_[k] = k < zero_ ? std::min(move, 0.0) : k == zero_ ? 0 : move;
  }
}

Bounds QuantileBound::peak(const Profile& child, double tilt) const {
  const double target = loss_.pinball().share * child.weight() + tilt;
  Index k = 0;
  for (Index step = kStretches / 2; step > 0; step /= 2)
    k += child.before[k + step][0] <= target ? step : 0;
  const auto slope = [&](Index at) { return target - child.before[at][0]; };
  const auto gain = [&](Index at) {
    return moves_[at] * slope(at) + child.before[at][1] -
           child.before[zero_][1];
  };
  const double rise = slope(k);
  const double fall = -slope(k + 1);
  const double least = std::max(gain(k), gain(k + 1));
  double most = least;
  if (rise > 0 && fall > 0) {
    // Where the two tangents meet.
    most = (gain(k) * fall + gain(k + 1) * rise +
            rise * fall * (moves_[k + 1] - moves_[k])) /
           (rise + fall);
  }
  const double slack = 4 * loss_.summary.gain_slack +
                       4 * sum_rounding(rows_.n) * loss_.summary.weight *
                           (std::abs(moves_[k]) + std::abs(moves_[k + 1]));
  return {least - slack, std::max(most, least) + slack};
}

QuantileBound::Column QuantileBound::column(const Pack* packs,
                                            Index slot) const {
  Column result;
  result.caps.fill(-kInfinity);
  std::vector<Profile> buckets(kBuckets);
  const double quantile = loss_.summary.free_value;
  for (Index k = 0; k < kStretches; ++k) {
    for (Index i = starts_[k], end = starts_[k + 1]; i < end; ++i) {
      const Index b = packs[i][slot];
      const double w = rows_.weight(i);
      buckets[b].before[k + 1] += Pair{w, w * (rows_.y[i] - quantile)};
      ++result.rows[b];
    }
  }
  Profile all;
  for (Index b = 0; b < kBuckets; ++b) {
    if (result.rows[b] == 0) continue;
    auto& before = buckets[b].before;
    for (Index k = 0; k < kStretches; ++k) before[k + 1] += before[k];
    all += buckets[b];
  }

  const auto [share, scale] = loss_.pinball();
  const double weight_slack = sum_rounding(rows_.n) * all.weight();
  const Index missing = result.rows[kMissingBucket];
  for (Index missing_left = 0; missing_left <= (missing > 0 ? 1 : 0);
       ++missing_left) {
    Profile left = missing_left == 1 ? buckets[kMissingBucket] : Profile();
    Profile right = all;
    right -= left;
    Index n = missing_left * missing;
    double left_most = peak(left, 0).upper;
    for (Index b = 0; b < kMissingBucket; ++b) {
      if (result.rows[b] == 0) continue;
      const Profile& bucket = buckets[b];
      right -= bucket;
      const Pair below = bucket.before[zero_];
      const Pair above = bucket.before.back() - below;
      const auto tilted = [&, s = share](const Profile& child) {
        return std::max(peak(child, s * above[0]).upper,
                        peak(child, (s - 1) * below[0]).upper);
      };
      // Nor can the bucket's rows save more than they lose.
      const double own = share * above[1] + (share - 1) * below[1];
      const Bounds right_gain = peak(right, 0);
      result.caps[b] = std::max(
          result.caps[b], scale * std::min(tilted(left) + tilted(right),
                                           left_most + right_gain.upper + own));

      left += bucket;
      n += result.rows[b];
      const Bounds left_gain = peak(left, 0);
      left_most = left_gain.upper;
      if (settings_.allows_child(n,
                                 std::max(left.weight() - weight_slack, 0.0)) &&
          settings_.allows_child(
              rows_.n - n, std::max(right.weight() - weight_slack, 0.0))) {
        result.reached = std::max(result.reached,
                                  scale * (left_gain.lower + right_gain.lower));
      }
    }
  }
  return result;
}

}  // namespace cartreg
