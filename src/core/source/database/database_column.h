// One column of one node whose rows are in a database, and how its open bins
// are made finer.
#pragma once

#include <array>
#include <vector>

#include "core/source/database/database.h"

namespace cartreg {

// Fills a borrowed histogram, and owns its spans.
class DatabaseColumn {
 public:
  // Neighbouring bins, of which the first and the last are open.
  struct BinRun {
    Index first;
    Index last;
    Index open;  // how many of its bins are
    Index rows;
  };

  // `cells` are keyed by bucket, and the key `missing` holds the rows without a
  // value.
  DatabaseColumn(Histogram& histogram, Cells cells, Index missing, bool numeric,
                 Extra extra);

  // Merges the bins that can no longer matter, so that memory does not grow
  // with the number of passes.
  void merge_closed_bins();

  // Covers the open bins, with at most `most` of them to a run.
  std::vector<BinRun> open_runs(Index most) const;
  Span span(const BinRun& run) const {
    return {spans_[run.first].lowest, spans_[run.last].highest};
  }

  // Puts the cells of each run, which ascend, in its place.
  void replace(const std::vector<std::pair<BinRun, Cells>>& results);

  // The sums of the left and right child of a split that the search has found
  // in this column. It does not need the histogram.
  std::array<Cell, 2> sides(const Split& split) const;

 private:
  void write(Cells cells);

  Histogram* histogram_;
  Cells cells_;  // one for each bin
  std::vector<Span> spans_;
  bool has_missing_;
  bool numeric_;
  Extra extra_;
};

// The columns of one node.
struct DatabaseNode {
  NodeCentre at;
  std::vector<DatabaseColumn> columns;
};

// Makes as many of the nodes' open bins finer as one query allows.
void refine(std::vector<DatabaseNode>& nodes, Database& database,
            QueryLimit query_limit);

}  // namespace cartreg
