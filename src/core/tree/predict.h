#pragma once

#include "core/data/sample.h"
#include "core/tree/tree.h"
#include "core/util/workers.h"

namespace cartreg {

// For each row of the table, writes its leaf (counted from 1) and prediction.
// Either destination may be null. Columns that the tree does not use may be
// too.
void predict(const Tree& tree, const Table& table, int* leaves, double* values,
             const Workers& workers);

// The same, given all the table's rows leaf by leaf.
void predict(const Tree& tree, const Table& table, const Rows& by_leaf,
             int* leaves, double* values);

}  // namespace cartreg
