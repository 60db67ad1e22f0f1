// Fits an equation in every node of a tree.
//
// With shrinkage, a node's rows are joined by prior observations of total
// weight `strength`, spread like its parent's rows and following its parent's
// equation. So a small leaf stays near its ancestors, and its equation stays
// short.
#pragma once

#include <string>

#include "core/leaf/leaf_model.h"

namespace cartreg {

class EquationModel final : public LeafModel {
 public:
  std::unique_ptr<LeafFitter> fitter(const Tree& tree, const Sample& sample,
                                     const Rows& rows,
                                     const Workers& workers) const override;
};

}  // namespace cartreg
