// The leaf model: gives the nodes of a grown tree what they predict.
#pragma once

#include <memory>

#include "core/data/sample.h"
#include "core/tree/tree.h"
#include "core/util/workers.h"

namespace cartreg {

// Made for one tree as it was grown. All is in working units.
class LeafFitter {
 public:
  virtual ~LeafFitter() = default;

  // The loss of one value for all the rows. Gains and penalties are its shares.
  virtual double baseline() const = 0;

  // Whether fitting gives anything but the predictions and losses as grown.
  virtual bool changes(double strength) const = 0;

  // Fits that tree, or a copy, with this strength of shrinkage.
  virtual void fit(Tree& tree, double strength, Monitor& monitor) const = 0;

  // Takes from the splits' gains whatever is credited to the leaves.
  virtual void credit(Tree& /*tree*/) const {}
};

class LeafModel {
 public:
  virtual ~LeafModel() = default;

  // `tree` was grown on `rows`.
  virtual std::unique_ptr<LeafFitter> fitter(const Tree& tree,
                                             const Sample& sample,
                                             const Rows& rows,
                                             const Workers& workers) const = 0;
};

// One value in each node. Shrinkage divides each step from parent to child by
// 1 + strength / (the parent's weight), as in Agarwal and others (2022).
std::unique_ptr<LeafFitter> constant_leaves(const Tree& tree);

class ConstantModel final : public LeafModel {
 public:
  std::unique_ptr<LeafFitter> fitter(
      const Tree& tree, const Sample& /*sample*/, const Rows& /*rows*/,
      const Workers& /*workers*/) const override {
    return constant_leaves(tree);
  }
};

}  // namespace cartreg
