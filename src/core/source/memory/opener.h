// Makes the histograms of a node in memory, and opens their bins.
//
// A value takes far longer to fetch and sort than a sum to read. So a column's
// open bins are answered in steps, each of which leaves few of them open:
// groups of buckets, buckets, slices of those by the cells of the column's
// grid, parts of those by value, and at last rows.
#pragma once

#include "core/source/memory/sum_rows.h"

namespace cartreg {

class Opener {
 public:
  // Sets the `columns`. Borrows all that it is given.
  Opener(const BucketedRows& node, BucketSums& sums, const Totals& totals,
         std::vector<Histogram>& columns, const Workers& workers);

  // Takes the next step for each column that has open bins and no rows.
  void open(const Workers& workers);

  // Whether a column's `finer` sums were of use, and so may be to the children.
  bool used_finer(Index j) const { return progress_[j].is_whole; }

 private:
  // How far a column has come.
  struct Progress {
    enum Step : std::uint8_t { kGrouped, kBucketed, kSliced, kParted };
    Step step = kBucketed;
    bool is_whole = false;  // all of its buckets were sliced
    Buffer<Span> spans;     // the column's own, then those of slices and parts
    std::unique_ptr<Slicings> slicings;
    Buffer<std::uint8_t> buckets;  // of the slices
    Buffer<Keyed> rows;            // of the parts
    Buffer<Index> parts;           // of those rows
  };

  FixedPoint::Buckets cells_of(Index j) const;
  void read(Index j);
  void ungroup(Index j);
  void read_finer(Index j, const FixedPoint::Buckets& finer, Index first_name);
  bool slices(Index j) const;
  bool slices_whole(Index j) const;
  void slice(Index j, const Word* marked);
  void fetch(Index j, const Word* marked);
  void part(Index j);
  void take_parts(Index j);

  BucketedRows node_;
  BucketSums& sums_;
  const Totals& totals_;
  std::vector<Histogram>& columns_;
  double offset_;
  std::vector<Progress> progress_;
};

}  // namespace cartreg
