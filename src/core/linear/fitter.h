// Fits an equation in every node of a tree.
//
// With shrinkage, a node's rows are joined by imaginary ones of total weight
// `strength`, spread like its parent's and following its parent's equation. So
// a small leaf stays near its ancestors, and its equation stays short.
#pragma once

#include <memory>
#include <vector>

#include "core/data/sample.h"
#include "core/tree/tree.h"
#include "core/util/workers.h"

namespace cartreg {

class EquationFitter {
 public:
  // `tree` was grown on `rows`.
  EquationFitter(const Tree& tree, const Sample& sample, const Rows& rows);
  ~EquationFitter();

  std::vector<Equation> fit(const Tree& tree, double strength,
                            Monitor& monitor) const;

 private:
  struct Sums;  // keeps Armadillo out of this header
  std::unique_ptr<Sums> sums_;
};

}  // namespace cartreg
