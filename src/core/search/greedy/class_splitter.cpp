#include "core/loss/impurity.h"
#include "core/search/greedy/examine.h"

namespace cartreg {

inline double squared_error_scale(const Impurity<2>& /*loss*/,
                                  Measure measure) {
  return measure == Measure::kGini ? 2 : 0;
}

namespace {

template <Index Width>
using ClassSplitter = SumSplitter<Impurity<Width>, Measure>;

}  // namespace

std::shared_ptr<const Splitter> class_splitter(const LossSpec& loss) {
  const Measure measure = loss.family == LossSpec::Family::kGini
                              ? Measure::kGini
                              : Measure::kEntropy;
  if (loss.classes == 2) return std::make_shared<ClassSplitter<2>>(measure);
  if (loss.classes <= 8) return std::make_shared<ClassSplitter<8>>(measure);
  return std::make_shared<ClassSplitter<kMostClasses>>(measure);
}

}  // namespace cartreg
