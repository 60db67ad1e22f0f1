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

// A search first looks at groups of so many neighbouring buckets.
inline constexpr Index kGroupSize = 8;
inline constexpr Index kGroups = kBuckets / kGroupSize;

// The packs of a tree's rows, by pack and then by position.
using Packs = std::vector<Buffer<Pack>>;

struct BucketedColumn {
  // Of the buckets, and then of their groups. The missing bucket's is NaN.
  std::array<Span, kBuckets + kGroups> spans;
  Grid grid;        // its cells are much finer than most buckets
  Index count = 0;  // 0 for a category with more levels than there are buckets
  bool has_missing = false;
};

// How a bucket is sliced by the cells of its column's grid.
struct Slicing {
  Index start = 0;
  Index stretch = 0;

  Slicing() = default;
  Slicing(const BucketedColumn& column, Index bucket, Index first, Index count);

  Index slice(Index cell) const { return (start + cell * stretch) >> 16; }
};

using Slicings = std::array<Slicing, kBuckets>;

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
  // The cell of each value in its column's grid, by row of the table. They take
  // a quarter of the values' room, and so are much quicker to fetch.
  const std::uint16_t* cells(Index j) const {
    return cells_.data() + j * height_;
  }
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
  std::size_t height_;
  Buffer<std::uint16_t> cells_;
  Index per_pack_;
};

// The packs of a subset of `all_rows`.
Packs subset_packs(const Packs& all, const Rows& all_rows, const Rows& subset);

}  // namespace cartreg
