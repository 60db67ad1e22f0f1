#include "core/loss/squared.h"
#include "core/search/greedy/examine.h"

namespace cartreg {

inline double squared_error_scale(const SquaredError<false>& /*loss*/) {
  return 1;
}

std::shared_ptr<const Splitter> squared_splitter(bool weighted) {
  if (weighted) return std::make_shared<SumSplitter<SquaredError<true>>>();
  return std::make_shared<SumSplitter<SquaredError<false>>>();
}

}  // namespace cartreg
