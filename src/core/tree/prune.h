// Exact weakest-link pruning.
#pragma once

#include <vector>

#include "core/tree/tree.h"

namespace cartreg {

// Sets each split's `gain` from the losses, and its `penalty` as a share of
// `unit`. Penalties equal but for rounding become equal. A branch that gains
// nothing gets the least positive one, so that a penalty of 0 prunes nothing.
void set_penalties(Tree& tree, double unit);

// Whether a branch with this penalty is pruned at `cp`, allowing for rounding.
inline bool collapses(double penalty, double cp) {
  return penalty <= cp * (1 + 1e-12);
}

// Makes leaves of the branches that collapse at `cp`. Returns, for each node
// that the tree had, the one that now holds its rows.
std::vector<Index> prune(Tree& tree, double cp);

// The nested trees that pruning gives, from the root alone to the tree at `cp`.
class Path {
 public:
  Path(const Tree& tree, double cp);

  std::size_t size() const { return cps_.size(); }
  // The least penalty that gives each tree, but no less than `cp`.
  const std::vector<double>& cps() const { return cps_; }
  std::vector<double> leaves(const Tree& tree) const;
  std::vector<double> losses(const Tree& tree) const;

 private:
  std::vector<double> cps_;
  std::vector<Index> first_tree_;  // by node: the first tree that splits it
};

}  // namespace cartreg
