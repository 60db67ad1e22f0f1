// What is the same for every equation, whichever search found it.
#pragma once

#include <cmath>

#include "core/data/sample.h"
#include "core/tree/tree.h"

namespace cartreg {

// A feature as least squares sees it: (value - centre) * unit, within [-1, 1].
struct Regressor {
  Feature feature;
  double centre;
  double unit;
};

// Whether values of about this size and range differ only by rounding, as sums
// of shares do. A slope on them would be lost in the rounding of its own term.
inline bool is_rounding(double range, double size) {
  return range <= 1e-13 * std::abs(size);
}

// What stands in for a column's missing values: the weighted mean of those that
// lie within ten median absolute deviations of their median. NaN if no value is
// finite.
double fill_value(const NodeRows& rows, Index column);

// What any prediction must lie within, given the range of all the responses. In
// working units, of which `unit` is the user's 1.
Bounds possible_range(Bounds responses, double unit);

// The limits of an equation whose own responses have this range.
Bounds equation_limits(Bounds responses, Bounds possible);

// Adds `coefficient` times the regressor, in working units, to an equation that
// has its `unit`. Returns false, and adds nothing, if no double holds the
// slope.
bool add_term(Equation& equation, const Regressor& regressor,
              double coefficient, double fill);

// Shares the loss that an equation removes among its terms, in proportion to
// their present gains: the spread that each adds to the predictions.
void credit_terms(Equation& equation, double explained);

// Leaves each split what it gains for the means alone. The terms hold the rest.
void credit_means(Tree& tree);

}  // namespace cartreg
