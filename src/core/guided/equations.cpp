// An equation's limits are fitted with it, so that it can level off at either
// end without another leaf.
#include "core/guided/equations.h"

#include <algorithm>
#include <utility>

namespace cartreg {
namespace {

constexpr int kRounds = 4;
// A prediction may pass its node's responses by this share of their range.
constexpr double kMargin = 0.15;

struct Point {
  double fitted;
  double y;
  double w;
};

// The floor that saves most loss, if that is more than `charge`. The points
// rise.
double best_floor(const std::vector<Point>& points, double charge) {
  double best = -kInfinity;
  double weight = 0;
  double sum = 0;
  double lost = 0;  // without a floor, less the sum of squares of `y`
  for (std::size_t i = 0; i + 1 < points.size(); ++i) {
    const Point& point = points[i];
    weight += point.w;
    sum += point.w * point.y;
    lost += point.w * point.fitted * (point.fitted - 2 * point.y);
    const double floor =
        std::clamp(sum / weight, point.fitted, points[i + 1].fitted);
    const double saved = lost - floor * (weight * floor - 2 * sum);
    if (saved <= charge) continue;
    charge = saved;
    best = floor;
  }
  return best;
}

// Infinite where no limit pays.
Bounds best_limits(const Course& course, const Branch& branch) {
  std::vector<Point> points;
  points.reserve(branch.places.size());
  for (const Index place : branch.places) {
    points.push_back({branch.predict(course.rows[place]),
                      course.lesson.y[place], course.lesson.w[place]});
  }
  std::stable_sort(
      points.begin(), points.end(),
      [](const Point& a, const Point& b) { return a.fitted < b.fitted; });
  const double charge = course.term_charge / 2;
  const double floor = best_floor(points, charge);
  std::reverse(points.begin(), points.end());
  for (Point& point : points) point = {-point.fitted, -point.y, point.w};
  const double cap = -best_floor(points, charge);
  return floor < cap ? Bounds{floor, cap} : Bounds{};
}

double loss_within(const Course& course, const Branch& branch, Bounds limits) {
  double loss = 0;
  for (const Index place : branch.places) {
    const double error = course.lesson.y[place] -
                         limits.clip(branch.predict(course.rows[place]));
    loss += course.lesson.w[place] * error * error;
  }
  return loss;
}

// Refits the terms to the rows within the limits, and the limits to the terms,
// for as long as that lowers the loss.
Bounds level_off(const Course& course, Branch& branch) {
  Bounds limits = best_limits(course, branch);
  double loss = loss_within(course, branch, limits);
  for (int round = 0; round < kRounds; ++round) {
    Branch next = branch;
    next.products = Products(course.rows.length());
    for (const Index place : branch.places) {
      const double fitted = branch.predict(course.rows[place]);
      // A row beyond them counts a little, so that every term stays defined.
      const double share = limits.clip(fitted) == fitted ? 1 : 0.01;
      next.products.add(course.rows[place], share * course.lesson.w[place]);
    }
    next.solve(branch.terms);
    const Bounds next_limits = best_limits(course, next);
    const double next_loss = loss_within(course, next, next_limits);
    if (!(next_loss < loss - course.term_charge / 16)) break;
    branch = std::move(next);
    limits = next_limits;
    loss = next_loss;
  }
  return limits;
}

// What a prediction may be where no limit was fitted.
Bounds widened_range(const Lesson& lesson, const Places& places) {
  Bounds range{kInfinity, -kInfinity};
  for (const Index place : places) {
    range.lower = std::min(range.lower, lesson.y[place]);
    range.upper = std::max(range.upper, lesson.y[place]);
  }
  const double margin = kMargin * (range.upper - range.lower);
  return {range.lower - margin, range.upper + margin};
}

Equation equation_of(const Course& course, Branch branch) {
  const Lesson& lesson = course.lesson;
  const Bounds range = widened_range(lesson, branch.places);
  const Bounds limits = branch.terms > 0 ? level_off(course, branch) : Bounds{};
  const auto limit = [&](double y) {
    return lesson.possible.clip(lesson.centre + lesson.spread * range.clip(y));
  };
  Equation equation{lesson.centre + lesson.spread * branch.coefficients[0],
                    {},
                    limit(limits.lower),
                    limit(limits.upper),
                    lesson.unit};
  equation.intercept /= lesson.unit;
  for (Index t = 0; t < branch.terms; ++t) {
    const Input& input = course.inputs[branch.ladder.element(t) - 1];
    const double slope =
        branch.coefficients[t + 1] * (lesson.spread / lesson.unit) * input.unit;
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
    equations[i] = equation_of(course, std::move(branch));
  }
  return equations;
}

}  // namespace cartreg
