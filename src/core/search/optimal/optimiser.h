// Grows the tree of least squared error within a depth of at most 3.
#pragma once

#include "core/search/search.h"

namespace cartreg {

// A tree and its folds share the `seconds`. The loss must be squared error. No
// tree is called proven if a category has too many levels to try every subset.
SearchFactory optimal_search(double seconds);

}  // namespace cartreg
