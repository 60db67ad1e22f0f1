#include "core/search/splitter.h"

namespace cartreg {

std::shared_ptr<const Splitter> make_splitter(const LossSpec& loss,
                                              bool weighted) {
  switch (loss.family) {
    case LossSpec::Family::kSquared:
      return squared_splitter(weighted);
    case LossSpec::Family::kPinball:
      return quantile_splitter(loss);
    case LossSpec::Family::kTweedie:
      return tweedie_splitter(loss);
    default:
      return class_splitter(loss);
  }
}

}  // namespace cartreg
