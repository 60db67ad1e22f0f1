// Sums the rows of a node in memory by bucket.
#pragma once

#include "core/data/bucket_sums.h"
#include "core/data/bucketed_rows.h"

namespace cartreg {

// Adds the rows to `sums.cells`.
void sum_packs(const BucketedRows& node, BucketSums& sums,
               const Workers& workers);

// Sums by any other key, for a block of rows at a time.
class KeyedSums {
 public:
  static constexpr Index kRows = kMarkedAtOnce;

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

// The slices of a whole column: so many for each bucket.
inline constexpr Index kSlices = 16;

// Sets `sums.finer[j]`. A category's missing values come last.
void sum_finer(const BucketedRows& node, Index j, BucketSums& sums);

}  // namespace cartreg
