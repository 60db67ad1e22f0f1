// Sums the rows of a node in memory by bucket.
#pragma once

#include "core/data/bucket_sums.h"
#include "core/source/memory/bucketed_rows.h"

namespace cartreg {

// Adds the rows to `sums.cells`.
void sum_packs(const BucketedRows& node, BucketSums& sums,
               const Workers& workers);

// Sums by any other key, for a block of rows at a time.
class KeyedSums {
 public:
  static constexpr Index kRows = 1024;

  // Clears the `cells`, of which each key has one at every `keys`.
  KeyedSums(const NodeRows& rows, const FixedPoint& scale, std::size_t keys,
            Buffer<Lanes>& cells);

  // Adds the rows from position `first`, or at the given `positions`.
  void add(Index first, const Index* keys, Index n);
  void add(const Index* positions, const Index* keys, Index n);

 private:
  void add(const NodeRows& block, const Index* keys);

  const NodeRows& rows_;
  const FixedPoint& scale_;
  std::size_t keys_;
  Buffer<Lanes>& cells_;
  Buffer<Lanes> terms_;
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

// The slices of a whole column: so many for each bucket.
inline constexpr Index kSlices = 16;
Slicings slice_all(const BucketedColumn& column);

// Sets `sums.finer[j]`. A category's missing values come last.
void sum_finer(const BucketedRows& node, Index j, BucketSums& sums);

}  // namespace cartreg
