#include "core/loss/squared.h"

#include "core/search/greedy/examine.h"

namespace cartreg {

std::shared_ptr<const Criterion> squared_criterion(const CriterionName& name) {
  if (name.weighted)
    return std::make_shared<SumCriterion<SquaredError<true>>>();
  return std::make_shared<SumCriterion<SquaredError<false>>>();
}

}  // namespace cartreg
