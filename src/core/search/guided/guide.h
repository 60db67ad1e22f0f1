// The guided search. A teacher labels made rows, a small tree is fitted to the
// real and made rows together, and the teacher is thrown away.
//
// Its random choices come from fixed streams, so the rows decide the tree.
#pragma once

#include "core/leaf/features.h"
#include "core/leaf/leaf_model.h"
#include "core/search/search.h"

namespace cartreg {

// Counts, means and losses stay those of the real rows.
SearchFactory guided_search(Vocabulary vocabulary);

// Keeps the equations that the search found, and asks a teacher for those of a
// tree that has none.
std::shared_ptr<const LeafModel> guided_leaves(Settings settings,
                                               Vocabulary vocabulary);

}  // namespace cartreg
