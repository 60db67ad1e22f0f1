// The two ways in which the student's splits are found.
#pragma once

#include "core/search/guided/student_tree.h"

namespace cartreg {

// The split on one of `columns` whose children's own equations cost least, of a
// few on each.
ScoredSplit best_split(const StudentTree& student, Index node,
                       const std::vector<Index>& columns, Monitor& monitor);

// Gives a node the split that best sends each row to the child that, as it
// stands, predicts it better: the step of tree alternating optimisation. Tries
// the edges of all columns' bins or, if `finely`, every cut of its own column.
// Returns whether it changed.
bool improve_split(StudentTree& student, Index node, bool finely);

// The same split as a tree stores it, given the rows that reach it.
Split stored_split(const StudentSettings& setup, const Split& split,
                   const Positions& positions);

}  // namespace cartreg
