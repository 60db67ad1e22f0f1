// Grows a tree greedily.
#pragma once

#include "core/search/search.h"

namespace cartreg {

// In working units, and the same for any number of workers. Advances the
// monitor by the rows.
Tree grow(RowSource& source, const Settings& settings, const Workers& workers);

std::unique_ptr<Search> greedy_search(const SearchInput& input,
                                      const Workers& workers);

}  // namespace cartreg
