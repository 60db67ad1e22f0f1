#include "core/loss/poisson.h"

#include "core/search/examine.h"

namespace cartreg {

std::shared_ptr<const Criterion> poisson_criterion(const CriterionName&) {
  return std::make_shared<RowCriterion<PoissonDeviance>>();
}

}  // namespace cartreg
