// The least loss of any child that holds a given set of rows, its base.
//
// No equation beats least squares in all the terms, and that residual never
// falls as rows are added. More exactly, let A = Z'Z in the base, and let some
// more rows have residuals e from the base's equation, with s = Z'e. They add
// e'e - s' inverse(A + Z'Z) s to the residual: at least e'e - s' inverse(A) s.
#pragma once

#include <vector>

#include "core/loss/loss.h"
#include "core/search/greedy/row_sums.h"

namespace cartreg {

class LossBound {
 public:
  explicit LossBound(const RowSums& base);

  // Without the penalties. It is 0 if rounding leaves it in doubt.
  double least() const { return least_; }

  // Sets losses[k] to the least loss, with penalties, of the left base joined
  // by the first k + 1 of `rows`, and of the right joined by the last k + 1.
  static void across(const LossBound& left, const LossBound& right,
                     const RowValues& values, Run rows, double penalty,
                     Buffer<Pair>& losses);

 private:
  const RowSums& base_;
  std::array<Row, kWidth> swept_;  // each column, less the earlier ones
  Row inverses_{};                 // of the pivots
  bool known_ = false;
  double least_ = 0;
};

}  // namespace cartreg
