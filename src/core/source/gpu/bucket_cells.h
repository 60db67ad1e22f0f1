// The form in which a device sums a bucket.
//
// A cell is a row of 32-bit words: the count of rows, and then sums of terms
// that are never negative. Those are the positive residuals, the negative ones,
// and any weights, responses and weights by class. Each is a whole number of
// several words, in fixed point, so it is the same in any order of addition,
// and needs only the atomic addition that every card has in hardware.
//
// The point is set for each node so that its lightest row keeps the 53 bits of
// a double. The more uneven the weights, the more words a sum has.
#pragma once

#include <vector>

#include "core/data/histogram.h"
#include "core/data/totals.h"
#include "core/source/gpu/kernels.h"

namespace cartreg::gpu {

class CellFormat {
 public:
  CellFormat(bool weighted, Extra extra, Index classes)
      : weighted_(weighted), extra_(extra), classes_(classes) {}

  // Makes room for a node's sums, and returns their fixed point.
  FixedPointScale admit(const Totals& totals, const Extent& extent);

  Words words() const;

  // Groups the columns, given the first cell of each and then their number.
  std::vector<Band> bands(const std::vector<Index>& first_cell,
                          std::size_t local_bytes) const;

 private:
  friend class CellReader;

  bool weighted_;
  Extra extra_;
  Index classes_;
  Index limbs_ = 1;
  Index extra_limbs_ = 0;
};

// Turns one node's cells into bins.
class CellReader {
 public:
  CellReader(const CellFormat& format, const FixedPointScale& fixed_point);

  // Adds a bin for each occupied cell, and returns their rows. The first cell
  // is that of `bucket`.
  Index append(const Index* cells, Index count, Index bucket,
               Histogram& histogram) const;

 private:
  const CellFormat& format_;
  // What 1 stands for in each word of a sum.
  std::vector<double> residual_;
  std::vector<double> weight_;
  std::vector<double> extra_;
};

}  // namespace cartreg::gpu
