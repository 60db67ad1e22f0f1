// The rows in each node of a given tree, and what a criterion makes of them.
#pragma once

#include <vector>

#include "core/loss/criterion.h"

namespace cartreg {

// The `node` and `shares` that growing would give a leaf of these rows.
Inquiry measure(const Sample& sample, const Settings& settings, Rows rows,
                Bounds bounds, const Workers& workers);

// A sample laid out leaf by leaf, so that every node is a range of it.
class RowsByNode {
 public:
  // `leaves` has the leaf of each row of the table, counted from 1.
  RowsByNode(const Tree& tree, const Sample& sample, const int* leaves);

  Index count(Index node) const { return ends_[node] - begins_[node]; }
  Rows of(Index node) const {
    return {rows_.data() + begins_[node], rows_.data() + ends_[node]};
  }

 private:
  Rows rows_;
  std::vector<Index> begins_;
  std::vector<Index> ends_;
};

}  // namespace cartreg
