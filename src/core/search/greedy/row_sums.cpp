#include "core/search/greedy/row_sums.h"

namespace cartreg {

void RowSums::add(const RowSums& other) {
  if (other.n == 0) return;
  if (other.weight() > kFarHeavier * weight()) move_origin(other.origin_);
  n += other.n;
  add_shifted(other);
}

void RowSums::move_origin(const Pairs& row) {
  const RowSums before = *this;
  origin_ = row;
  origin_[0][0] = 0;
  if (n == 0) return;
  products_ = {};
  add_shifted(before);
}

void RowSums::add_shifted(const RowSums& other) {
  Pairs shift;
  Pairs sums;
#pragma GCC unroll 8
  for (Index p = 0; p < kPairs; ++p) {
    shift[p] = other.origin_[p] - origin_[p];
    sums[p] = Pair{other.at(2 * p, 0), other.at(2 * p + 1, 0)};
  }
  const double w = other.weight();
#pragma GCC unroll 8
  for (Index a = 0; a < kWidth; ++a) {
    const double moved = shift[a / 2][a % 2];
    const double sum = sums[a / 2][a % 2] + w * moved;
#pragma GCC unroll 8
    for (Index p = 0; p <= a / 2; ++p) {
      products_[start(a) + p] +=
          other.products_[start(a) + p] + moved * sums[p] + sum * shift[p];
    }
  }
}

}  // namespace cartreg
