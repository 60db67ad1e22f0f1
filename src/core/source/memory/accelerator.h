// A device that sums the buckets of large nodes in the processor's place. The
// sums are whole numbers, so it gives the very same ones.
#pragma once

#include "core/data/bucket_sums.h"

namespace cartreg {

class Accelerator {
 public:
  virtual ~Accelerator() = default;

  // Called once, first. packs[k][i] holds the buckets of `sample.rows()[i]`.
  virtual void load(const Sample& sample, const Buckets& buckets,
                    const Packs& packs, const Workers& workers) = 0;

  // Adds some of those rows to `sums.cells`. Threads may call it at once.
  virtual void add(const NodeRows& rows, BucketSums& sums,
                   const Workers& workers) = 0;
};

}  // namespace cartreg
