// Grows the tree of least squared error within a depth of at most 3.
#pragma once

#include <atomic>
#include <cstdint>

#include "core/search/greedy/grow.h"

namespace cartreg {

struct Optimised {
  Tree tree;
  bool timed_out = false;
  // False too if a category has too many levels to try every subset.
  bool proven = false;
};

// Shares one time limit, which starts now, between a tree and its folds.
class Optimiser {
 public:
  // `settings` must be for squared error. Tells the monitor how much work to
  // expect.
  Optimiser(const Sample& sample, RowStore& store, const Settings& settings,
            double seconds, Index folds, const Workers& workers);

  // The tree for all the rows. It may take half the time if there are folds.
  Optimised grow(const Workers& workers) const;

  // A fold's tree, in an even share of the time left. Folds are taken to run as
  // many at a time as there are threads.
  Tree grow_fold(const Rows& rows, const Workers& workers);

 private:
  const Sample& sample_;
  RowStore& store_;
  const Settings& settings_;
  double deadline_;
  Index folds_;
  unsigned threads_;
  std::atomic<Index> folds_begun_{0};
};

}  // namespace cartreg
