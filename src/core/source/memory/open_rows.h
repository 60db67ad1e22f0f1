// Opens the buckets of a node in memory.
#pragma once

#include "core/data/totals.h"
#include "core/source/memory/bucketed_rows.h"

namespace cartreg {

// Answers for the `opened` columns. Many rows are first cut into finer bins,
// which costs less than sorting them, and of which few stay open.
void open_columns(const BucketedRows& node, const Totals& totals,
                  const std::vector<Index>& opened,
                  std::vector<Histogram>& columns, const Workers& workers);

}  // namespace cartreg
