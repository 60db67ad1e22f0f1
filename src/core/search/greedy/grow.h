// Grows a tree greedily.
#pragma once

#include "core/search/row_source.h"
#include "core/search/settings.h"

namespace cartreg {

// In working units, and the same for any number of workers. Advances the
// monitor by the rows.
Tree grow(RowSource& source, const Settings& settings, const Workers& workers);

}  // namespace cartreg
