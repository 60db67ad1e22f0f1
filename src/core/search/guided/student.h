// Searches for the small tree that follows a lesson best.
#pragma once

#include "core/search/guided/draft.h"

namespace cartreg {

// Only the splits and depths of the result are set.
Tree study(const Course& course, const Workers& workers);

}  // namespace cartreg
