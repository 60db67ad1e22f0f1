// The model that a guided tree imitates: a blend of randomised ensembles.
#pragma once

#include <vector>

#include "core/search/guided/lesson.h"

namespace cartreg {

struct Teaching {
  // The teacher's mean squared error on real rows that it had not seen.
  double error;
  std::vector<double> relevance;  // by column
};

// Fits a teacher to the lesson's real rows, and adds made rows with its labels.
Teaching teach(Lesson& lesson, const Workers& workers);

}  // namespace cartreg
