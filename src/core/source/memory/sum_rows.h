// Sums the rows of a node in memory by bucket, and reads the sums as bins.
#pragma once

#include "core/data/bucket_sums.h"
#include "core/source/memory/bucketed_rows.h"

namespace cartreg {

// Adds the rows to `sums.cells`.
void sum_packs(const BucketedRows& node, BucketSums& sums,
               const Workers& workers);

// Sets `sums.keyed[j]`, by level or by slice.
void sum_keyed(const BucketedRows& node, Index j, BucketSums& sums);

void read_column(const BucketSums& sums, const Buckets& buckets, Index j,
                 const Totals& totals, Histogram& column);

// Puts slices in the place of the open bins. A bin's `bucket` is then a slice.
void read_slices(const BucketSums& sums, Index j, const Totals& totals,
                 Histogram& column);

}  // namespace cartreg
