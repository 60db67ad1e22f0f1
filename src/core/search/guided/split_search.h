// Finds the student's splits, and moves their cuts.
#pragma once

#include <set>
#include <utility>
#include <vector>

#include "core/search/guided/student.h"

namespace cartreg {

// The leaves, and the columns that each was split on before.
using TriedSplits = std::set<std::pair<Index, Index>>;

// Splits up to `count` leaves, where that looks likely to gain `penalty`.
void add_splits(Student& student, const std::vector<Index>& columns,
                Index count, double penalty, TriedSplits& tried);

// Moves each cut to where its two branches, as they stand, lose the least.
void move_cuts(Student& student, double penalty);

}  // namespace cartreg
