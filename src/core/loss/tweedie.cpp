#include "core/loss/tweedie.h"

#include "core/search/examine.h"

namespace cartreg {

std::shared_ptr<const Criterion> tweedie_criterion(const CriterionName& name) {
  if (!(name.parameter >= 1 && name.parameter <= 2))
    throw std::invalid_argument("`power` is not valid.");
  return std::make_shared<SumCriterion<TweedieDeviance, double>>(
      name.parameter);
}

}  // namespace cartreg
