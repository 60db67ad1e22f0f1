#include "core/search/criterion.h"

#include <map>
#include <stdexcept>
#include <utility>

namespace cartreg {

// Each is defined beside its loss.
using Maker = std::shared_ptr<const Criterion>(const CriterionName&);
Maker squared_criterion, absolute_criterion, quantile_criterion,
    tweedie_criterion, linear_criterion, class_criterion;

std::shared_ptr<const Criterion> make_criterion(CriterionName name) {
  struct Row {
    Maker* make;
    double parameter;
  };
  const std::map<std::pair<std::string, std::string>, Row> rows{
      {{"squared_error", "constant"}, {squared_criterion, 0}},
      {{"absolute_error", "constant"}, {absolute_criterion, 0}},
      {{"quantile", "constant"}, {quantile_criterion, name.parameter}},
      {{"poisson", "constant"}, {tweedie_criterion, 1}},
      {{"tweedie", "constant"}, {tweedie_criterion, name.parameter}},
      {{"gamma", "constant"}, {tweedie_criterion, 2}},
      {{"squared_error", "linear"}, {linear_criterion, 0}},
      {{"squared_error", "additive"}, {linear_criterion, 0}},
      {{"gini", "shares"}, {class_criterion, 0}},
      {{"entropy", "shares"}, {class_criterion, 0}},
  };
  const auto found = rows.find({name.loss, name.leaf});
  if (found == rows.end())
    throw std::invalid_argument("`criterion` is not valid.");
  name.parameter = found->second.parameter;
  return found->second.make(name);
}

}  // namespace cartreg
