// A node's rows in memory, with their buckets.
#pragma once

#include <cmath>

#include "core/data/buckets.h"

namespace cartreg {

struct BucketedRows {
  NodeRows rows;
  const Buckets& buckets;
  const Packs& tree_packs;
  Index first;  // its place in those
  Kernels kernels;

  const Pack* packs(Index pack) const {
    return tree_packs[pack].data() + first;
  }
  const Pack* packs_of(Index j) const { return packs(buckets.pack_of(j)); }

  // Sets a bit for each of n rows from `start`, if its bucket in column j is in
  // the set.
  void find(Index j, const BucketSet& set, Index start, Index n,
            Word* bits) const {
    kernels.find_rows(packs_of(j) + start, n, buckets.slot_of(j), set, bits);
  }
};

// At most `count` equal parts of a span, or the whole of one that has no end.
inline Grid slices_of(const Span& span, Index count) {
  const double stretch = count / (span.highest - span.lowest);
  return std::isnormal(stretch) ? Grid{span.lowest, stretch, count - 1.0}
                                : Grid();
}

// Numbers the slices of a column: `kSlices` for each bucket.
class SliceFinder {
 public:
  explicit SliceFinder(const BucketedColumn& column) {
    for (Index b = 0; b < column.count; ++b)
      grids_[b] = slices_of(column.spans[b], kSlices);
  }

  Index operator()(Index bucket, double x) const {
    return bucket * kSlices + grids_[bucket].cell(x);
  }

 private:
  std::array<Grid, kBuckets> grids_;
};

}  // namespace cartreg
