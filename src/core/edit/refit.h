// Gives a tree's rules the counts, values, losses and path of some rows.
#pragma once

#include <vector>

#include "core/fit/fit.h"

namespace cartreg {

struct Refitting {
  // The leaf of each row of the table, counted from 1. Constant leaves need no
  // columns beside this.
  const int* leaves = nullptr;
  std::vector<int> directions;  // of the monotone constraints, by column
  // Whether to keep those at the least loss, and not by growing's bounds.
  bool exact = false;
  double shrink = 0;  // in the user's units
  // A loss of sums lets one row of the sample stand for several, at their mean
  // and with their weight. Then, by node and 0 outside the leaves: how many
  // rows there were, and their loss about those means, in the user's units.
  const double* counts = nullptr;
  const double* losses = nullptr;
  bool guided = false;  // if so, nothing else here is read
};

// Prunes nothing. A node without rows takes its parent's value, and one without
// events a share of it, as in growing.
Fit refit(const Tree& rules, const Sample& sample, const Settings& settings,
          const Refitting& plan, const Workers& workers);

// Why a node is a leaf, as far as its size and loss can tell, or else `kNone`.
Stop leaf_stop(const Tree& tree, Index node, const Settings& settings);

// Makes leaves of some nodes, and finds the path of what is left without rows.
// `gains`, by node, are shares of `unit`. Returns what `prune()` does.
std::vector<Index> snip(Fit& fit, const std::vector<Index>& nodes,
                        const double* gains);

}  // namespace cartreg
