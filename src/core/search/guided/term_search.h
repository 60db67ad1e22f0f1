#pragma once

#include <vector>

#include "core/search/guided/student.h"

namespace cartreg {

// The terms in these columns that look most worth adding, or putting in the
// place of one that the student has. `penalty` is what any term must gain,
// and `price` what one must gain to displace another.
std::vector<NodeTerm> propose_terms(const Student& student,
                                    const std::vector<Index>& columns,
                                    double penalty, double price);

}  // namespace cartreg
