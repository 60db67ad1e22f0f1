// The guided search. A teacher labels synthetic rows, a small student tree is
// fitted to the real and synthetic rows together, and the teacher is discarded.
//
// Its random choices come from fixed streams, so the rows decide the tree.
#pragma once

#include "core/leaf/leaf_model.h"
#include "core/search/search.h"

namespace cartreg {

// Counts, means and losses stay those of the real rows.
SearchFactory guided_search();

// Keeps the equations that the search found, and asks a teacher for those of a
// tree that has none.
std::shared_ptr<const LeafModel> guided_leaves(Settings settings);

}  // namespace cartreg
