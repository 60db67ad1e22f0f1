#include "core/search/guided/equations.h"

#include <algorithm>
#include <cmath>

namespace cartreg {
namespace {

// A prediction may pass its node's responses by this share of their range.
constexpr double kMargin = 0.15;

Bounds widened_range(const Lesson& lesson, const Places& places) {
  Bounds range{kInfinity, -kInfinity};
  for (const Index place : places) {
    range.lower = std::min(range.lower, lesson.y[place]);
    range.upper = std::max(range.upper, lesson.y[place]);
  }
  const double margin = kMargin * (range.upper - range.lower);
  return {range.lower - margin, range.upper + margin};
}

Equation equation_of(const Course& course, const Branch& branch) {
  const Lesson& lesson = course.lesson;
  const Bounds range = widened_range(lesson, branch.places);
  const auto limit = [&](double y) {
    return lesson.possible.clip(lesson.centre + lesson.spread * y);
  };
  Equation equation{lesson.centre + lesson.spread * branch.coefficients[0],
                    {},
                    limit(range.lower),
                    limit(range.upper),
                    lesson.unit};
  equation.intercept /= lesson.unit;
  for (Index t = 0; t < branch.terms; ++t) {
    const Input& input = course.inputs[branch.ladder.element(t) - 1];
    const double slope =
        branch.coefficients[t + 1] * (lesson.spread / lesson.unit) * input.unit;
    // A slope that no double can hold is passed over. Its input is centred.
    if (!std::isfinite(slope * input.centre) || slope == 0) continue;
    equation.terms.push_back(
        {{input.column, lesson.columns[input.column].codes_in(input.step)},
         slope,
         input.centre,
         0});
    equation.intercept -= slope * input.centre;
  }
  return equation;
}

}  // namespace

std::vector<Equation> write_equations(const Course& course, const Tree& rules,
                                      Monitor& monitor) {
  const Draft draft(course, rules);
  std::vector<Equation> equations(rules.size());
  for (Index i = rules.size(); i-- > 0;) {
    monitor.check();
    Branch branch = draft[i];
    if (!branch.is_leaf()) {
      // Pruning never adds terms.
      const std::size_t below = equations[branch.left].terms.size() +
                                equations[branch.right].terms.size();
      branch.solve(
          std::min<std::size_t>(branch.ladder.best(draft.charge()), below));
    }
    equations[i] = equation_of(course, branch);
  }
  return equations;
}

}  // namespace cartreg
