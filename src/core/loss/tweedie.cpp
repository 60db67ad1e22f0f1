#include "core/loss/tweedie.h"

#include "core/search/greedy/examine.h"

namespace cartreg {
namespace {

class TweedieCriterion final : public SumCriterion<TweedieDeviance, double> {
 public:
  using SumCriterion::SumCriterion;

  bool can_predict(double value) const override { return value > 0; }
};

}  // namespace

std::shared_ptr<const Criterion> tweedie_criterion(const CriterionName& name) {
  if (!(name.parameter >= 1 && name.parameter <= 2))
    throw std::invalid_argument("`power` is not valid.");
  return std::make_shared<TweedieCriterion>(name.parameter);
}

}  // namespace cartreg
