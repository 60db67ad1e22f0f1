// Bounds on the pinball loss that the cuts of one column can save.
//
// A node's rows are in the order of their responses, and are summed by bucket
// and by stretch of that order. What a child gains by moving from the node's
// quantile to t is concave in t, and those sums give its value and slope at the
// ends of each stretch. So they bound its peak, from both sides.
//
// A cut inside a bucket adds some of the bucket's rows to a child. Moving up by
// t, a row above the quantile gains at most share * t, and any other loses;
// moving down is the mirror image. That only tilts the concave function.
#pragma once

#include <array>
#include <vector>

#include "core/data/buckets.h"
#include "core/loss/quantile.h"
#include "core/search/settings.h"

namespace cartreg {

class QuantileBound {
 public:
  struct Column {
    double reached = -kInfinity;  // a gain that a legal cut surely has
    // No cut in a bucket or at its edges gains more.
    std::array<double, kBuckets> caps;
    std::array<Index, kBuckets> rows{};
  };

  QuantileBound(const QuantileLoss& loss, const NodeRows& rows,
                const Settings& settings);

  // `packs` are the node's, and hold the column at `slot`.
  Column column(const Pack* packs, Index slot) const;

 private:
  static constexpr Index kStretches = 32;
  struct Profile;

  // The least and most that a child gains at best, if `tilt` times t is added.
  Bounds peak(const Profile& child, double tilt) const;

  const QuantileLoss& loss_;
  const NodeRows& rows_;
  const Settings& settings_;
  std::array<Index, kStretches + 1> starts_;
  std::array<double, kStretches + 1> moves_;  // t at each start
  Index zero_;                                // the start at which t is 0
};

}  // namespace cartreg
