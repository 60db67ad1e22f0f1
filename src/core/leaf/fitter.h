// Fits an equation in every node of a tree.
//
// With shrinkage, a node's rows are joined by imaginary ones of total weight
// `strength`, spread like its parent's and following its parent's equation. So
// a small leaf stays near its ancestors, and its equation stays short.
#pragma once

#include "core/data/sample.h"
#include "core/leaf/features.h"
#include "core/leaf/leaf_model.h"

namespace cartreg {

// `tree` was grown on `rows`.
std::unique_ptr<LeafFitter> equation_leaves(const Tree& tree,
                                            const Sample& sample,
                                            const Rows& rows,
                                            Vocabulary vocabulary);

class EquationModel final : public LeafModel {
 public:
  explicit EquationModel(Vocabulary vocabulary) : vocabulary_(vocabulary) {}

  std::unique_ptr<LeafFitter> fitter(const Tree& tree, const Sample& sample,
                                     const Rows& rows) const override {
    return equation_leaves(tree, sample, rows, vocabulary_);
  }

 private:
  Vocabulary vocabulary_;
};

// Leaves each split what it gains for the means alone. The terms hold the rest.
void credit_means(Tree& tree);

}  // namespace cartreg
