// The guided search. A teacher labels made rows, a small tree is fitted to the
// real and made rows together, and the teacher is thrown away.
//
// Its random choices come from fixed streams, so the rows decide the tree.
#pragma once

#include "core/fit/fit.h"
#include "core/leaf/features.h"

namespace cartreg {

// Turns a request for equations into one for a guided search. Counts, means and
// losses stay those of the real rows.
void guide(Request& request, Vocabulary vocabulary);

}  // namespace cartreg
