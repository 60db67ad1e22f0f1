#pragma once

#include "core/linear/linear_error.h"
#include "core/loss/absolute.h"
#include "core/loss/poisson.h"
#include "core/loss/squared.h"
#include "core/search/settings.h"

namespace cartreg {

template <class Loss>
struct LossTag {
  using Type = Loss;
};

// Calls use(LossTag<Loss>()) for the loss that the settings name.
template <class Use>
auto with_loss(const Settings& settings, bool weighted, Use&& use) {
  if (settings.linear) return use(LossTag<LinearError>());
  if (settings.criterion == Criterion::kAbsolute)
    return use(LossTag<AbsoluteError>());
  if (settings.criterion == Criterion::kPoisson)
    return use(LossTag<PoissonDeviance>());
  return weighted ? use(LossTag<SquaredError<true>>())
                  : use(LossTag<SquaredError<false>>());
}

}  // namespace cartreg
