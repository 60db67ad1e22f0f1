// Opens the buckets of a node in memory.
#pragma once

#include "core/data/buckets.h"
#include "core/data/totals.h"

namespace cartreg {

// Answers for column j. Many rows are first cut into finer bins, which costs
// less than sorting them, and of which few stay open. `packs` are the node's.
void open_column(const NodeRows& rows, const Totals& totals, Index j,
                 const Pack* packs, Index slot, Histogram& column);

}  // namespace cartreg
