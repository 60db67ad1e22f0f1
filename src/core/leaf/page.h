// The leaf model of a guided tree, whose terms may sit at any node and apply to
// every row below it.
#pragma once

#include <memory>

#include "core/leaf/leaf_model.h"
#include "core/loss/loss_function.h"

namespace cartreg {

// Finishes a tree that has its splits, and in every node an equation with the
// link, an intercept and any terms. It rounds those as print() shows them, and
// moves the intercepts so that each node is right on average for its own rows,
// which leaves the sum along each path as it was. Then it sets the limits, and
// all that the nodes and terms tell of the sample's rows. A node may have none.
void finish_page(Tree& tree, const Sample& sample, const LossFunction& loss,
                 Monitor& monitor);

// For trees that are finished already.
std::shared_ptr<const LeafModel> page_leaves(
    std::shared_ptr<const LossFunction> loss);

}  // namespace cartreg
