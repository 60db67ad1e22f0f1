// Gives a grown tree its final values, for any strength of shrinkage.
#pragma once

#include <optional>
#include <vector>

#include "core/linear/fitter.h"
#include "core/search/settings.h"

namespace cartreg {

class Shrinker {
 public:
  // `tree` was grown on `rows`, and must outlive the shrinker.
  Shrinker(Tree& tree, const Sample& sample, const Rows& rows,
           const Settings& settings);

  // Sets the tree's equations if its leaves are linear. Otherwise sets its
  // values, with each step from parent to child divided by 1 + strength / (the
  // parent's weight), as in Agarwal and others (2022). Working units.
  void apply(double strength, Monitor& monitor);

 private:
  Tree& tree_;
  std::vector<double> grown_;  // the values before any shrinkage
  std::optional<EquationFitter> equations_;
};

// Sets each node's loss from what it now predicts for the sample's rows.
void recount_losses(Tree& tree, const Sample& sample, Criterion criterion,
                    Monitor& monitor);

}  // namespace cartreg
