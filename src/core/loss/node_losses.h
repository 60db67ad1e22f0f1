// Sets the loss of every node of a tree, about what that node predicts.
#pragma once

#include "core/loss/loss_function.h"
#include "core/util/workers.h"

namespace cartreg {

// Each row's leaf, counted from 1. This does not count as progress.
Buffer<int> leaves_of(const Tree& tree, const Table& table,
                      const Workers& workers);

// The rows are routed, unless `leaves` has each one's leaf, counted from 1.
void losses_on_rows(Tree& tree, const LossFunction& loss, const Sample& sample,
                    const Workers& workers, const int* leaves = nullptr);

// Without rows, for a loss of sums whose constant leaves were shrunk from those
// of `grown`.
void losses_from_sums(Tree& tree, const LossFunction& loss, const Tree& grown);

}  // namespace cartreg
