// What a term must do to stand in the equation of a greedy tree.
#pragma once

#include "core/data/table.h"

namespace cartreg {

inline constexpr Index kMostTerms = 5;
inline constexpr Index kMostTried = 24;
// A term must lower the loss by this many residual variances, as in Mallows'
// Cp.
inline constexpr double kTermPenalty = 2;
// An equation that leaves less than this share of the loss fits exactly.
inline constexpr double kExactFit = 1e-13;
// A regressor must keep this share of its spread once the others are swept out.
inline constexpr double kLeastIndependence = 1e-4;

// Three rows pay for each slope.
inline bool has_rows_for(Index terms, double rows) {
  return 3.0 * terms < rows;
}

}  // namespace cartreg
