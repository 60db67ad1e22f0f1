#include "core/leaf/fitter.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "core/leaf/features.h"
#include "core/leaf/least_squares.h"
#include "core/leaf/terms.h"
#include "core/loss/node_losses.h"
#include "core/loss/squared.h"

namespace cartreg {
namespace {

// The rows of `moments` as they would be if they followed `selection` but for
// noise.
Moments following(Moments moments, const Selection& selection) {
  CrossProducts& products = moments.products;
  for (Index a = 1; a < moments.response(); ++a) {
    double sum = products.at(a, 0) * selection.coefficients[0];
    for (Index t = 0; t < selection.used; ++t) {
      sum += products.at(a, selection.ranking.column(t)) *
             selection.coefficients[t + 1];
    }
    products.at(a, moments.response()) = sum;
  }
  return moments;
}

// Observations of this `weight` that are like `parent`, in the regressors of
// `own`. One that the parent lacks is spread as in `own`, and tells nothing.
Moments prior_observations(const Moments& parent, const Moments& own,
                           double weight) {
  const double scale = std::min(weight / parent.weight(), 0x1p50);
  Moments prior;
  prior.regressors = own.regressors;
  prior.centre = parent.centre;
  prior.n = parent.n * scale;
  prior.products = CrossProducts(own.products.columns());
  std::vector<std::pair<Index, Index>> shared{
      {0, 0}, {own.response(), parent.response()}};
  for (Index a = 1; a < own.response(); ++a) {
    const Index there = parent.find(own.regressors[a - 1].feature);
    if (there == 0) {
      prior.products.at(a, a) =
          own.products.at(a, a) * (parent.weight() * scale / own.weight());
    } else {
      shared.emplace_back(a, there);
      prior.regressors[a - 1] = parent.regressors[there - 1];
    }
  }
  for (const auto& a : shared) {
    for (const auto& b : shared) {
      prior.products.at(a.first, b.first) =
          parent.products.at(a.second, b.second) * scale;
    }
  }
  return prior;
}

class EquationFitter final : public LeafFitter {
 public:
  EquationFitter(const Tree& tree, const Sample& sample, const Rows& rows,
                 const Workers& workers);

  double baseline() const override { return baseline_; }
  bool changes(double /*strength*/) const override { return true; }
  void fit(Tree& tree, double strength, Monitor& monitor) const override;
  void credit(Tree& tree) const override { credit_means(tree); }

 private:
  NodeRows rows_of(const Tree& tree, Index node) const {
    return cases_->range(begins_[node], begins_[node] + tree.nodes[node].n);
  }
  Moments with_terms(const Tree& tree, Index node, const Equation& above) const;
  Selection solve(const Moments& pooled, const Moments& own,
                  Equation& equation) const;

  double unit_;  // the user's unit of the response
  double baseline_;
  std::vector<double> fills_;     // by column
  std::optional<Cases> cases_;    // leaf by leaf
  std::vector<Index> begins_;     // by node
  std::vector<Moments> moments_;  // by node
  std::vector<Bounds> ranges_;    // of the response, by node
};

EquationFitter::EquationFitter(const Tree& tree, const Sample& sample,
                               const Rows& rows, const Workers& workers)
    : unit_(sample.units().response),
      fills_(sample.table().width()),
      begins_(tree.size()),
      moments_(tree.size()),
      ranges_(tree.size()) {
  const std::vector<Feature> slopes = slope_features(sample.table());
  const bool steps = has_steps(sample.table());
  cases_.emplace(sample, rows);
  baseline_ = squared_summary(totals_of(cases_->all())).loss;
  workers.for_each(slopes.size(), [&](std::size_t k) {
    fills_[slopes[k].column] = fill_value(cases_->all(), slopes[k].column);
  });

  for (Index i = 0, total = 0; i < tree.size(); ++i) {
    begins_[i] = total;
    if (tree.nodes[i].is_leaf()) total += tree.nodes[i].n;
  }
  std::vector<Index> ends = begins_;
  Rows by_leaf(rows.size());
  const Buffer<int> leaves = leaves_of(tree, sample.table(), workers);
  for (const Index row : rows) by_leaf[ends[leaves[row] - 1]++] = row;
  cases_.emplace(sample, std::move(by_leaf));

  const auto measure = [&](Index i) {
    workers.monitor().check();
    const NodeRows own = rows_of(tree, i);
    const double mean = totals_of(own).centre;
    const Design design(own, features_of(own, mean), fills_);
    moments_[i] = Moments(design, design.worth_trying(own, mean), own, mean);
  };
  workers.for_each(tree.size(), [&](std::size_t i) {
    if (steps || tree.nodes[i].is_leaf()) measure(static_cast<Index>(i));
  });

  for (Index i = tree.size(); i-- > 0;) {
    const Node& node = tree.nodes[i];
    const NodeRows own = rows_of(tree, i);
    if (node.is_leaf()) {
      const auto range = std::minmax_element(own.y, own.y + own.n);
      ranges_[i] = {*range.first, *range.second};
    } else {
      ranges_[i] = {std::min(ranges_[i + 1].lower, ranges_[node.right].lower),
                    std::max(ranges_[i + 1].upper, ranges_[node.right].upper)};
    }
    if (steps || node.is_leaf()) continue;
    // Children that try every column spare their parent a pass over its rows.
    if (moments_[i + 1].size() == slopes.size() &&
        moments_[node.right].size() == slopes.size()) {
      moments_[i] = moments_[i + 1];
      moments_[i] += moments_[node.right];
    } else {
      measure(i);
    }
  }
  if (!steps && slopes.size() <= kMostTried) cases_.reset();
}

// A node can follow its parent's equation only if it tries the same terms.
Moments EquationFitter::with_terms(const Tree& tree, Index node,
                                   const Equation& above) const {
  const Moments& own = moments_[node];
  std::vector<Feature> features;
  for (const Regressor& regressor : own.regressors)
    features.push_back(regressor.feature);
  for (const Equation::Term& term : above.terms) {
    if (own.find(term) == 0) features.push_back({term.column, term.levels});
  }
  if (features.size() == own.size()) return own;
  const NodeRows rows = rows_of(tree, node);
  const Design design(rows, features, fills_);
  return {design, sequence(design.size()), rows, own.centre};
}

// Sets the intercept and terms of a node, whose rows are among the `pooled`.
Selection EquationFitter::solve(const Moments& pooled, const Moments& own,
                                Equation& equation) const {
  Selection selection(pooled);
  equation.unit = unit_;
  equation.intercept = (pooled.centre + selection.coefficients[0]) / unit_;
  equation.terms.clear();
  for (Index t = 0; t < selection.used; ++t) {
    const Index a = selection.ranking.column(t);
    const Regressor& regressor = pooled.regressors[a - 1];
    const double coefficient = selection.coefficients[t + 1];
    if (!add_term(equation, regressor, coefficient,
                  fills_[regressor.feature.column])) {
      Moments without = pooled;
      without.products.transform(a, 0, 0);
      return solve(without, own, equation);
    }
    const double slope =
        coefficient * (regressor.unit / own.regressors[a - 1].unit);
    equation.terms.back().gain = slope * own.products.spread(a) * slope;
  }
  credit_terms(equation,
               own.products.spread(own.response()) *
                   (1 - selection.loss() / selection.ranking.loss(0)));
  return selection;
}

void EquationFitter::fit(Tree& tree, double strength, Monitor& monitor) const {
  std::vector<Equation> equations(tree.size());
  std::vector<Moments> priors;  // of the nodes above, by depth
  const Bounds possible = possible_range(ranges_[0], unit_);
  for (Index i = 0; i < tree.size(); ++i) {
    monitor.check();
    const Node& node = tree.nodes[i];
    Equation& equation = equations[i];
    const Equation& above = equations[node.parent];
    const Bounds own_limits = equation_limits(ranges_[i], possible);
    equation.lower = own_limits.lower;
    equation.upper = own_limits.upper;

    const bool shrinks = i > 0 && strength > 0;
    const Moments own =
        shrinks && cases_ ? with_terms(tree, i, above) : moments_[i];
    Moments pooled = own;
    priors.resize(node.depth);
    if (shrinks) {
      const Moments prior = prior_observations(priors.back(), own, strength);
      pooled += prior;
      const double pull = prior.weight() / pooled.weight();
      equation.lower += pull * (above.lower - equation.lower);
      equation.upper += pull * (above.upper - equation.upper);
    }
    const Selection selection = solve(pooled, own, equation);
    if (!node.is_leaf())
      priors.push_back(following(std::move(pooled), selection));
  }
  tree.equations = std::move(equations);
}

}  // namespace

std::unique_ptr<LeafFitter> EquationModel::fitter(
    const Tree& tree, const Sample& sample, const Rows& rows,
    const Workers& workers) const {
  return std::make_unique<EquationFitter>(
      tree, sample, rows,
      workers.for_values(rows.size() * sample.table().width()));
}

}  // namespace cartreg
