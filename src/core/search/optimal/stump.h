// The last level of an optimal search: the least loss of one split.
#pragma once

#include <vector>

#include "core/search/optimal/rows.h"

namespace cartreg::optimal {

// Scans one child of a subset in the subset's own columns, so nothing is moved.
// It finds losses only: the greedy search makes the splits that are kept.
class StumpScanner {
 public:
  explicit StumpScanner(const Settings& settings) : settings_(settings) {}

  // Takes up the rows that `splits` can send one way, the open ones as ghosts.
  void load(const Subset& rows, const SplitSet& splits, Way way);

  double leaf_loss() const { return loss_; }

  // The least loss of those rows as a leaf, or split once on column j. Above
  // `cutoff`, it may be only a lower bound that is also above it.
  double least_loss(Index j, double cutoff);

 private:
  // Of some rows. The sum is of weighted residuals from the child's mean.
  struct PartSums {
    double weight = 0;
    double sum = 0;
    Index n = 0;

    void operator+=(const PartSums& other) {
      weight += other.weight;
      sum += other.sum;
      n += other.n;
    }
  };

  bool admits(const PartSums& part) const {
    return part.n >= settings_.min_leaf &&
           total_.n - part.n >= settings_.min_leaf;
  }
  double gain(const PartSums& part) const;
  template <class Iterator>
  bool pass_over(PartSums& part, Iterator first, double best) const;
  template <class Iterator>
  double best_from_end(PartSums part, Iterator first, Iterator last,
                       double least) const;
  double best_in_order(Run run, double least) const;
  double best_of_levels(Run run);
  double best_subset(PartSums part, std::size_t next) const;

  const Settings& settings_;
  const Subset* rows_ = nullptr;
  std::vector<PartSums> cells_;  // by position; empty outside the child
  std::vector<PartSums> levels_;
  PartSums total_;
  double loss_ = 0;
  bool has_ghosts_ = false;
};

}  // namespace cartreg::optimal
