// The queries of a search on a database. Each is one pass over the table.
// All is in working units.
#pragma once

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "core/data/histogram.h"
#include "core/tree/tree.h"

namespace cartreg {

// A node, and the value that its residuals r are measured from. The root's `id`
// is 0, and each division gives the next two to its left and right child.
struct NodeCentre {
  Index id = 0;
  double centre = 0;
};

// The rows of a node whose value in a numeric column lies in `span`.
struct Range {
  NodeCentre node;
  Index column = 0;
  Span span{};
  Index parts = 1;
};

// The sums of a group of rows.
struct Cell {
  Index key = 0;
  Index n = 0;
  double weight = 0;
  double sum = 0;       // of w r
  double squares = 0;   // of w r^2
  double absolute = 0;  // of w |r|
  double total = 0;     // of w y, if the loss needs it
  Span span{};
  std::vector<double> classes = {};  // the weight in each, if there are any

  // Adds the other's sums, and leaves the key and the span.
  void absorb(const Cell& other) {
    n += other.n;
    weight += other.weight;
    sum += other.sum;
    squares += other.squares;
    absolute += other.absolute;
    total += other.total;
    classes.resize(std::max(classes.size(), other.classes.size()));
    for (std::size_t k = 0; k < other.classes.size(); ++k)
      classes[k] += other.classes[k];
  }
};

using Cells = std::vector<Cell>;

class Database {
 public:
  virtual ~Database() = default;

  virtual void divide(Index node, const Split& split) = 0;

  // Keyed by position in `nodes`. The span is that of the responses.
  virtual Cells totals(const std::vector<NodeCentre>& nodes) = 0;

  // The buckets of the columns from `first` to before `last`, without
  // `absolute`. Keys count through nodes, columns and buckets, the last
  // fastest.
  virtual Cells buckets(const std::vector<NodeCentre>& nodes, Index first,
                        Index last, bool spans) = 0;

  // Cuts each range into its `parts`, of which the first holds only the lowest
  // value. Keys count through the ranges' parts.
  virtual Cells parts(const std::vector<Range>& ranges) = 0;

  // A cell for each row, keyed by position in `ranges`.
  virtual Cells rows(const std::vector<Range>& ranges) = 0;

  // The `sum` of each node's loss at its centre, keyed by position in `nodes`.
  virtual Cells losses(const std::vector<NodeCentre>& nodes) = 0;
};

// How much one query may ask for.
struct QueryLimit {
  Index cells;
  Index rows;
};

struct TableChanged : std::runtime_error {
  TableChanged() : std::runtime_error("The table has changed.") {}
};

// Results from one table agree with each other.
inline void expect_unchanged(bool agrees) {
  if (!agrees) throw TableChanged();
}

}  // namespace cartreg
