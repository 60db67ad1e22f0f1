#pragma once

#include <cstddef>

#include "core/util/types.h"

namespace cartreg {

struct Keyed {
  double key;
  Index id;
};

// Sorts by key, in about linear time unless the keys are very uneven. No key
// may be NaN. `spare` is working room for `n` more items.
void sort_by_key(Keyed* items, Keyed* spare, std::size_t n);

// The same for keys of 0 or more that span many orders of magnitude.
void sort_by_magnitude(Keyed* items, Keyed* spare, std::size_t n);

}  // namespace cartreg
