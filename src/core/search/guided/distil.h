#pragma once

#include "core/search/guided/student.h"
#include "core/search/guided/teacher.h"

namespace cartreg {

// The best student that grows from `start` within its limits, cut back to the
// size that the held-out real rows support.
Student distil(const Student& start, const TeacherSummary& teacher,
               const Workers& workers);

}  // namespace cartreg
