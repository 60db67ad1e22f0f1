// Each value's bucket: one byte that places it roughly in its column's order.
#pragma once

#include <array>
#include <vector>

#include "core/data/histogram.h"
#include "core/data/kernels.h"
#include "core/data/sample.h"
#include "core/util/workers.h"

namespace cartreg {

inline constexpr Index kBuckets = 256;
inline constexpr Index kMissingBucket = kBuckets - 1;

// In a node of so many rows, a source may cut wide open buckets into slices.
inline constexpr Index kSlices = 16;
inline constexpr Index kFewestToSlice = 8 * kSlices * kBuckets;

// The packs of a tree's rows, by pack and then by position.
using Packs = std::vector<Buffer<Pack>>;

struct BucketedColumn {
  std::array<Span, kBuckets> spans;
  Index count = 0;  // 0 for a category with more levels than there are buckets
  bool has_missing = false;
};

// At most `most` buckets of about equal size for a number, and one for each
// level of a category. `has_missing` is left to whoever reads the values.
BucketedColumn bucket_column(const Column& column, const Rows& rows,
                             Index most);

// How the columns are bucketed. The edges affect speed, and never the tree.
class Buckets {
 public:
  // Fills `packs` for the sample's rows.
  Buckets(const Sample& sample, Index most, Packs& packs,
          const Workers& workers);

  const BucketedColumn& column(Index j) const { return columns_[j]; }
  // The categories with more levels than there are buckets.
  const std::vector<Index>& unbucketed() const { return unbucketed_; }
  Index pack_of(Index j) const { return j / per_pack_; }
  Index slot_of(Index j) const { return j % per_pack_; }
  Index first_column(Index pack) const { return pack * per_pack_; }
  Index columns_in(Index pack) const {
    return std::min(per_pack_,
                    static_cast<Index>(columns_.size()) - first_column(pack));
  }

 private:
  std::vector<BucketedColumn> columns_;
  std::vector<Index> unbucketed_;
  Index per_pack_;
};

// The packs of a subset of `all_rows`.
Packs subset_packs(const Packs& all, const Rows& all_rows, const Rows& subset);

}  // namespace cartreg
