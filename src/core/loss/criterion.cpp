#include "core/loss/criterion.h"

#include <map>
#include <stdexcept>
#include <utility>

namespace cartreg {

// Each is defined beside its loss.
using Maker = std::shared_ptr<const Criterion>(const CriterionName&);
Maker squared_criterion, absolute_criterion, poisson_criterion,
    linear_criterion;

std::shared_ptr<const Criterion> make_criterion(const CriterionName& name) {
  const std::map<std::pair<std::string, std::string>, Maker*> makers{
      {{"squared_error", "constant"}, squared_criterion},
      {{"absolute_error", "constant"}, absolute_criterion},
      {{"poisson", "constant"}, poisson_criterion},
      {{"squared_error", "linear"}, linear_criterion},
  };
  const auto found = makers.find({name.loss, name.leaf});
  if (found == makers.end())
    throw std::invalid_argument("`criterion` is not valid.");
  return found->second(name);
}

}  // namespace cartreg
