// The model that a guided tree imitates: a blend of randomised ensembles.
#pragma once

#include <vector>

#include "core/search/guided/distillation_data.h"

namespace cartreg {

struct TeacherSummary {
  // The teacher's mean squared error on real rows that it had not seen.
  double error;
  std::vector<double> relevance;  // by column
};

// Fits a teacher to the real rows, and adds synthetic rows with its labels.
TeacherSummary label_by_teacher(DistillationData& data, const Workers& workers);

}  // namespace cartreg
