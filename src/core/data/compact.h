// A copy of the columns in the rows of one node.
//
// A deep node's rows lie far apart in the table, where each value read costs a
// trip to memory. Work that reads them all is faster on a copy that an ancestor
// made.
#pragma once

#include <memory>
#include <vector>

#include "core/data/sample.h"

namespace cartreg {

class CompactColumns {
 public:
  // `rows` as they are numbered in `copy`, which is made anew once they are few
  // of its own. They must be ascending, and among those it was made from.
  // The result borrows `numbers`.
  static NodeRows read(const NodeRows& rows,
                       std::shared_ptr<const CompactColumns>& copy,
                       Rows& numbers);

  // Copies `from`, which are the rows `original` of the sample's table.
  CompactColumns(const NodeRows& from, const Index* original);
  CompactColumns(const CompactColumns&) = delete;

 private:
  Rows original_;
  std::vector<Buffer<double>> values_;
  Table table_;
};

}  // namespace cartreg
