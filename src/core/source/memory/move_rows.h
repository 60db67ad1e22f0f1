// Applies a split to the rows of a large node in memory.
#pragma once

#include "core/data/bucketed_rows.h"
#include "core/tree/tree.h"

namespace cartreg {

// Moves the left rows to the front of the node's range in `cases`, and in
// `packs` unless that is null. Both sides keep their order.
void move_rows(const BucketedRows& node, const Split& split, Cases& cases,
               Packs* packs, const Workers& workers);

}  // namespace cartreg
