// The rows in each node of a given tree, and what a splitter makes of them.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/search/splitter.h"

namespace cartreg {

// The `node` and `shares` that growing would give a leaf of these rows.
SplitSearch measure(const Sample& sample, const Settings& settings, Rows rows,
                    Bounds bounds, const Workers& workers);

// A copy of a sample, laid out leaf by leaf. Every node is a range of it, whose
// values lie together in memory.
class RowsByNode {
 public:
  // `leaves` has the leaf of each row of the table, counted from 1.
  RowsByNode(const Tree& tree, const Sample& sample, const int* leaves,
             const Workers& workers);
  RowsByNode(const RowsByNode&) = delete;

  // The copy, whose unit of weight may differ. Rows below are numbered as in
  // it.
  const Sample& sample() const { return *sample_; }

  Index begin(Index node) const { return begins_[node]; }
  Index count(Index node) const { return ends_[node] - begins_[node]; }
  Rows of(Index node) const;

 private:
  std::vector<Index> begins_;
  std::vector<Index> ends_;
  std::vector<Buffer<double>> values_;  // columns, response, weights, cases
  std::optional<Sample> sample_;
};

// Calls task(node, rows) for each node that has some, with its rows in the
// order of their responses. A branch merges those of its children.
void each_in_order(const Tree& tree, const RowsByNode& rows,
                   const Workers& workers,
                   const std::function<void(Index, Rows)>& task);

}  // namespace cartreg
