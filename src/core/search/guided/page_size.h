#pragma once

#include <vector>

#include "core/search/guided/student.h"

namespace cartreg {

// The lines of a printed page that are left for its terms and nodes.
inline constexpr Index kPageLines = 55;

// How many of them these terms take, with the splits whose constants they hold.
Index page_lines(const Student& student,
                 const std::vector<const NodeTerm*>& terms);

}  // namespace cartreg
