// The equations of a guided tree, as a fit stores them.
#pragma once

#include "core/search/guided/draft.h"

namespace cartreg {

// One for each node of `rules`, in working units. Its terms have no gains yet.
std::vector<Equation> write_equations(const Course& course, const Tree& rules,
                                      Monitor& monitor);

}  // namespace cartreg
