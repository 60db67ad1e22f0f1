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
//
// The bins are at first groups of buckets. Those that could hold the best cut
// become buckets, and then slices.
#pragma once

#include <array>
#include <vector>

#include "core/data/bucketed_rows.h"
#include "core/loss/quantile.h"
#include "core/search/settings.h"
#include "core/util/pair.h"

namespace cartreg {

class QuantileBound {
 public:
  static constexpr Index kStretches = 32;

  // Some rows' weight and weighted residuals, before each stretch.
  struct Profile {
    std::array<Pair, kStretches + 1> before{};

    double weight() const { return before.back()[0]; }
    void operator+=(const Profile& other);
    void operator-=(const Profile& other);
  };

  // The buckets from `first` to `last`, or a slice of one.
  struct Bin {
    Index first;
    Index last;
    Index n = 0;
    double cap = kInfinity;  // no cut in it or at its edges gains more
    Profile profile = {};
  };

  struct Column {
    std::vector<Bin> bins;  // occupied and in order, with any missing last
    double reached = -kInfinity;  // a gain that a legal cut surely has
  };

  QuantileBound(const QuantileLoss& loss, const BucketedRows& node,
                const Settings& settings);

  // Sets the numeric columns of a pack.
  void group(Index pack, std::vector<Column>& columns,
             const Workers& workers) const;

  // Cuts the bins that may gain `floor` into buckets, or else into slices.
  void refine(Index j, double floor, bool slices, Column& column) const;

 private:
  void bound(Column& column) const;
  // The least and most that a child gains at best, if `tilt` times t is added.
  Bounds peak(const Profile& child, double tilt) const;

  const QuantileLoss& loss_;
  const BucketedRows& node_;
  const NodeRows& rows_;
  const Settings& settings_;
  double rounding_;
  std::array<Index, kStretches + 1> starts_;
  std::array<double, kStretches + 1> moves_;  // t at each start
  Index zero_;                                // the start at which t is 0
};

}  // namespace cartreg
