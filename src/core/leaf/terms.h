// What a term must do to stand in an equation.
#pragma once

#include "core/data/table.h"

namespace cartreg {

inline constexpr Index kMostTerms = 5;
inline constexpr Index kMostTried = 24;
// A term must lower the loss by this many residual variances, as in Mallows'
// Cp.
inline constexpr double kTermCharge = 2;
// An equation that leaves less than this share of the loss fits exactly.
inline constexpr double kExactFit = 1e-13;

// Three rows pay for each slope.
inline bool has_rows_for(Index terms, double rows) {
  return 3.0 * terms < rows;
}

// Whether a regressor keeps enough of its `spread` once others are swept out.
inline bool is_informative(double rest, double spread) {
  return rest > 1e-4 * spread && spread > 1e-200;
}

}  // namespace cartreg
