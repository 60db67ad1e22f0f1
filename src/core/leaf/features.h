// What may stand in a node's equation. Of the columns that are flagged as
// regressors, each that has an order gets a slope, and each category steps.
#pragma once

#include <vector>

#include "core/data/sample.h"
#include "core/tree/equation.h"

namespace cartreg {

inline constexpr Index kFewestInStep = 3;

// The features with slopes, which are the same in every node.
std::vector<Feature> slope_features(const Table& table);

bool has_steps(const Table& table);

// The slopes, and steps for what those leave unexplained in these rows. `mean`
// is that of the response.
std::vector<Feature> features_of(const NodeRows& rows, double mean);

}  // namespace cartreg
