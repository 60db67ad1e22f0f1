#include "core/loss/tweedie.h"
#include "core/search/greedy/examine.h"

namespace cartreg {

std::shared_ptr<const Splitter> tweedie_splitter(const LossSpec& loss) {
  return std::make_shared<SumSplitter<TweedieDeviance, double>>(loss.parameter);
}

}  // namespace cartreg
