#pragma once

#include "loss_absolute.h"
#include "loss_linear.h"
#include "loss_poisson.h"
#include "loss_squared.h"
#include "settings.h"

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
