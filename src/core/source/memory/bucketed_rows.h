// A node's rows in memory, with their buckets.
#pragma once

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

}  // namespace cartreg
