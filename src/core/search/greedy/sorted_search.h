// Search path 1: sort each column once, and partition it stably at each split.
#pragma once

#include <cstddef>
#include <vector>

#include "core/data/buckets.h"
#include "core/data/partition.h"
#include "core/search/greedy/choose.h"
#include "core/search/greedy/levels.h"
#include "core/util/workers.h"

namespace cartreg {

// A copy of the table with each row's values side by side. A small node's rows
// lie far apart, and each then costs one trip to memory, not one a column.
class RowMajorColumns {
 public:
  RowMajorColumns(const Table& table, const Workers& workers);
  RowMajorColumns(const RowMajorColumns&) = delete;

  // Whether a tree is likely to repay the copy, and to need more room itself.
  static bool pays(const Sample& sample, const Settings& settings);

  // The same rows in the copy. The result borrows `places`, one for each.
  NodeRows read(const NodeRows& rows, Index* places) const;
  // Whether two rows differ in a value that both have.
  bool differ(Index a, Index b) const;

 private:
  Buffer<double> values_;
  Table table_;  // column j starts at the first row's value j
};

// Every column's order for the rows of one subtree. A node owns the same range
// of every column, and its entries give positions from the node's start.
class SortedColumns {
 public:
  // The rank of a missing value. A category's rank is its code.
  static constexpr Index kMissingRank = kUnlimited;

  // Sorts the rows of a node that starts at position `begin`.
  SortedColumns(const NodeRows& rows, Index begin, const Workers& workers);

  // The order of a subset of `all_rows`, taken from theirs without sorting.
  SortedColumns(const SortedColumns& all, const Rows& all_rows,
                const Rows& subset);

  Run column(Index j, Index begin, Index n) const {
    const Entry* first = entries_.data() + offset(j, begin);
    return {first, first + n};
  }

  // Sets each column's best gain, for rows without weights whose loss is
  // `scale` times their squared error. It is NaN where the scan must tell.
  void best_gains(const SplitRules& node, const double* y, Index begin,
                  double scale, double* gains, const Workers& workers) const;

  // Applies a split to the node that starts at `begin`.
  Sides sides(const Choice& choice, Index begin, Index n) const;

  void partition(Index begin, const Sides& sides, const Workers& workers);

 private:
  std::size_t offset(Index j, Index begin) const {
    return std::size_t{j} * height_ + (begin - begin_);
  }

  Index begin_;
  Index height_;
  Index width_;
  Buffer<Entry> entries_;
};

// Writes the order of one column to `entries`.
void sort_column(const NodeRows& rows, Index j, Entry* entries);

// One column of one node, as a sequence for the scan.
class SortedRows {
 public:
  SortedRows(const NodeRows& rows, Index column, Run run)
      : rows_(rows), column_(column), entries_(run.first), observed_(rows.n) {
    while (observed_ > 0 &&
           entries_[observed_ - 1].rank == SortedColumns::kMissingRank) {
      --observed_;
    }
  }

  Index size() const { return rows_.n; }
  Index observed() const { return observed_; }
  bool separates(Index i) const {
    return entries_[i].rank != entries_[i + 1].rank;
  }
  double value(Index i) const { return rows_.x(column_, entries_[i].position); }
  template <class Loss>
  void add(const Loss& loss, typename Loss::Side& side, Index i) const {
    loss.add(side, entries_[i].position);
  }

 private:
  const NodeRows& rows_;
  Index column_;
  const Entry* entries_;
  Index observed_;
};

// Scans the splits of column j, if it has any.
template <class Loss>
void with_sorted_cuts(const NodeContext<Loss>& node, const NodeRows& rows,
                      Index j, Run run, CutScan& out) {
  if (run.first->rank == (run.last - 1)->rank) return;
  if (node.column(j).scale != Scale::kCategory) {
    const SortedRows atoms(rows, j, run);
    out(NumericCuts<Loss, SortedRows>(node, j, atoms));
    return;
  }
  LevelCuts<Loss> cuts(node, j, std::min(node.column(j).levels + 1, rows.n));
  for (Run level{run.first, run.first}; level.last != run.last;) {
    level.first = level.last;
    const Index rank = level.first->rank;
    while (level.last != run.last && level.last->rank == rank) ++level.last;
    cuts.push(rank == SortedColumns::kMissingRank ? LevelSearch::kMissing
                                                  : static_cast<int>(rank),
              node.loss.group(level));
  }
  cuts.rank();
  out(cuts);
}

}  // namespace cartreg
