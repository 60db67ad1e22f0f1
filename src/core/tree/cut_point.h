#pragma once

#include "core/data/table.h"

namespace cartreg {

// The threshold between neighbouring values, with lower <= result < upper.
//
// It is their midpoint, rounded to `digits` decimals or as many more as keep it
// strictly between them, and `lower` if nothing lies between or either is
// infinite. A whole scale takes a whole number if one separates the two.
//
// Below 0, `digits` asks for a multiple of 10^-digits, or else of the largest
// power of ten that separates them.
double cut_point(double lower, double upper, Scale scale, int digits);

}  // namespace cartreg
