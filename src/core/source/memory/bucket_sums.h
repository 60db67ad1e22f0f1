// Sums the rows of a node in memory by bucket.
#pragma once

#include <vector>

#include "core/data/buckets.h"
#include "core/data/histogram.h"
#include "core/data/totals.h"

namespace cartreg {

// Sets the histograms of the columns of one pack. `packs` are the node's.
void sum_pack(const NodeRows& rows, const Totals& totals, Extra extra,
              const Buckets& buckets, Index pack, const Pack* packs,
              std::vector<Histogram>& columns);

}  // namespace cartreg
