// The predictors as the core sees them: borrowed columns of doubles.
#pragma once

#include <cstdint>
#include <vector>

#include "core/util/types.h"

namespace cartreg {

inline constexpr Index kMostClasses = 64;

enum class Scale : std::uint8_t {
  kNumber,    // cut at a rounded midpoint
  kWhole,     // cut at a whole number where one separates: days, seconds, ranks
  kCategory,  // codes 1..levels in label order; 0 is a label unknown to the fit
};

struct Column {
  const double* values = nullptr;  // NaN is missing
  Scale scale = Scale::kNumber;
  Index levels = 0;
  int direction = 0;       // +1 or -1 under a monotone constraint
  bool regressor = false;  // may stand in a leaf's equation
};

struct Table {
  std::vector<Column> columns;
  Index rows = 0;
  Index classes = 0;  // if any, each response is a class, counted from 0

  // For a search that holds out rows of its own. So many identical rows are
  // copies of one, and more repeat by nature. A group's rows may err together.
  double most_copies = 1;
  const int* groups = nullptr;  // by row, if there are any

  Index width() const { return static_cast<Index>(columns.size()); }
};

}  // namespace cartreg
