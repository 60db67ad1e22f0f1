// A tree and its conditions as R's lists, and the checked way back.
#pragma once

#include <Rcpp.h>

#include <vector>

#include "core/tree/conditions.h"
#include "core/tree/tree.h"

namespace cartreg {

// Accepts only a whole tree in preorder, over columns with these many levels.
Tree read_tree(SEXP tree, const std::vector<int>& level_counts);
Rcpp::List write_tree(const Tree& tree);

// `owners` become the column `node`, unchanged.
Rcpp::List write_conditions(const std::vector<Condition>& conditions,
                            const std::vector<int>& owners);

}  // namespace cartreg
