// One column of one node, summed by bucket.
#pragma once

#include <vector>

#include "core/util/buffer.h"
#include "core/util/sort_by_key.h"

namespace cartreg {

// The least and greatest value that a bucket could hold.
struct Span {
  double lowest;
  double highest;
};

// The sums of an occupied bucket. r is a response less the node's centre.
struct Bin {
  Index bucket;  // its place in `spans`, or a level's code less 1
  Index n;
  double weight;
  double sum;       // of w r
  double absolute;  // no less than the sum of w |r|
};

// What a loss needs of a bucket beside its `Bin`.
enum class Extra : std::uint8_t {
  kNothing,
  kResponses,  // the sum of w y, which is 0 only if every y is
  kClasses,    // the weight in each class
};

struct Histogram {
  Buffer<Bin> bins;      // in order, with any missing values in the last
  Buffer<double> extra;  // that, for each bin
  bool has_missing = false;
  const Span* spans = nullptr;  // of a numeric column; the source owns them

  // Whether the source answers for many rows with finer bins, at little cost.
  bool is_rough = false;

  // The search's question: which bins might hold the best cut.
  std::vector<Index> open;  // ascending places in `bins`
  Index open_rows = 0;
  // For rows that are elsewhere, the bins beside an edge that might be it. All
  // others may be merged with their neighbours.
  std::vector<Index> contested;

  // One way to answer it: the rows of those bins, in any order. A row's key is
  // its value, and its id leads to its response and weight.
  Buffer<Keyed> rows;
  const double* y = nullptr;
  const double* w = nullptr;  // null when every weight is 1

  Index size() const { return static_cast<Index>(bins.size()); }
  Index observed() const { return size() - (has_missing ? 1 : 0); }
  const Span& span(Index i) const { return spans[bins[i].bucket]; }
};

}  // namespace cartreg
