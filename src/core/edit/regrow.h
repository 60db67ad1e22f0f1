// Gives a node another split, and grows its branch again.
#pragma once

#include <array>
#include <optional>

#include "core/fit/fit.h"

namespace cartreg {

// The best legal split of some rows on one column, whatever their depth.
std::optional<Split> best_split(const Sample& sample, const Settings& settings,
                                const Rows& rows, Index column, Bounds bounds,
                                const Workers& workers);

// The trees below the two children of a node, whose rows are `sides` under
// `split`. The request's limits and `cp` are those of the whole tree.
std::array<Tree, 2> regrow(const Tree& tree, Index node, const Split& split,
                           const Sample& sample,
                           const std::array<Rows, 2>& sides, Request request,
                           Bounds bounds, const Workers& workers);

// The tree with these below a node. It is good only for routing and refitting.
Tree graft(const Tree& tree, Index node, const Split& split,
           const std::array<Tree, 2>& branches);

}  // namespace cartreg
