// The teacher: boosted trees with the student's own loss.
#pragma once

#include <vector>

#include "core/search/guided/distillation_data.h"

namespace cartreg {

struct TeacherSummary {
  // What a useless term gains by chance, as the held-out rows show it.
  double noise = 0;

  std::vector<double> relevance;  // by column
  // Each row's scores by a teacher that never saw one fold. There are none if
  // the teacher found nothing.
  std::vector<std::vector<double>> fold_scores = {};
  std::vector<double> responses = {};  // the real rows' own targets
  double evidence = 0;   // what it gains on held-out rows, over the noise
  double own_share = 0;  // of the responses, in the real rows' targets
};

// Adds synthetic rows, and gives all the rows the teacher's targets.
TeacherSummary label_by_teacher(DistillationData& data, const Workers& all);

}  // namespace cartreg
