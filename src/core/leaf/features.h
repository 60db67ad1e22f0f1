// What may stand in a node's equation.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/data/sample.h"
#include "core/tree/equation.h"

namespace cartreg {

enum class Vocabulary : std::uint8_t {
  kNumbers,     // a slope on each plain number
  kEverything,  // a slope on all that has an order, and steps for categories
};

inline Vocabulary vocabulary_of(const std::string& leaf) {
  return leaf == "additive" ? Vocabulary::kEverything : Vocabulary::kNumbers;
}

// The features with slopes, which are the same in every node.
std::vector<Feature> slope_features(const Table& table, Vocabulary vocabulary);

bool has_steps(const Table& table, Vocabulary vocabulary);

// What a short equation in `slopes` leaves unexplained, by position.
Buffer<double> residuals_of(const NodeRows& rows,
                            const std::vector<Feature>& slopes);

// The steps worth trying on one category: its most telling levels alone, and
// the sets that clearly part high `residuals` from low. Those are by position.
std::vector<Feature> step_features(const NodeRows& rows, Index column,
                                   const double* residuals, Index most_singles);

// The slopes, and steps for what those leave unexplained in these rows.
std::vector<Feature> features_of(const NodeRows& rows, Vocabulary vocabulary);

}  // namespace cartreg
