// Estimates the room that a student takes when R/print_page.R prints it in 80
// columns.
#pragma once

#include <vector>

#include "core/search/guided/student.h"

namespace cartreg {

// The lines of a page of 66 that its header and legend leave.
inline Index lines_left(Link link) { return link == Link::kIdentity ? 57 : 54; }

// The characters of a term with its predictor's name, or for a constant those
// of the two lines of its split.
Index printed_width(const Student& student, const NodeTerm& term);

// The lines of these terms, and of the splits whose constants they hold.
Index page_lines(const Student& student, std::vector<NodeTerm> terms);

}  // namespace cartreg
