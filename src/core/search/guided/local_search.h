// Searches for the small tree that follows the teacher's labels best.
#pragma once

#include "core/search/guided/student_tree.h"

namespace cartreg {

// Only the splits and depths of the result are set.
Tree local_search(const StudentSettings& setup, const Workers& workers);

}  // namespace cartreg
