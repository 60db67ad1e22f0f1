#include "core/linear/fitter.h"

#include <algorithm>

#include "core/linear/least_squares.h"
#include "core/loss/squared.h"

namespace cartreg {
namespace {

// A prediction may pass its node's responses by this share of their range.
constexpr double kMargin = 0.15;

// The rows of `moments` as they would be if they followed `selection` but for
// noise.
Moments following(const Moments& moments, const Selection& selection) {
  const arma::uword y = selection.slopes.n_elem;
  Moments prior = moments;
  for (arma::uword k = 0; k < y; ++k) {
    prior.cross.at(k, y) = prior.cross.at(y, k) =
        arma::dot(moments.cross.col(k).head(y), selection.slopes);
  }
  return prior;
}

}  // namespace

struct EquationFitter::Sums {
  std::vector<Regressor> regressors;
  std::vector<Moments> moments;  // by node
  std::vector<Bounds> ranges;    // of the response, by node
};

EquationFitter::~EquationFitter() = default;

EquationFitter::EquationFitter(const Tree& tree, const Sample& sample,
                               const Rows& rows)
    : sums_(std::make_unique<Sums>()) {
  // Lay the rows out leaf by leaf.
  std::vector<Index> ends(tree.size());
  Index total = 0;
  for (Index i = 0; i < tree.size(); ++i) {
    ends[i] = total;
    if (tree.nodes[i].is_leaf()) total += tree.nodes[i].n;
  }
  Rows by_leaf(rows.size());
  for (const Index row : rows) {
    Index leaf = 0;
    tree.descend(sample.table(), row, [&](Index node) { leaf = node; });
    by_leaf[ends[leaf]++] = row;
  }
  const Cases cases(sample, std::move(by_leaf));

  auto& [regressors, moments, ranges] = *sums_;
  regressors = find_regressors(cases.all(), tree.nodes[0].value);
  moments.resize(tree.size());
  ranges.resize(tree.size());
  for (Index i = tree.size(); i-- > 0;) {
    const Node& node = tree.nodes[i];
    if (node.is_leaf()) {
      const NodeRows leaf = cases.range(ends[i] - node.n, ends[i]);
      const auto range = std::minmax_element(leaf.y, leaf.y + leaf.n);
      moments[i] = Moments(regressors, leaf);
      ranges[i] = {*range.first, *range.second};
    } else {
      moments[i] = moments[i + 1];
      moments[i] += moments[node.right];
      ranges[i] = {std::min(ranges[i + 1].lower, ranges[node.right].lower),
                   std::max(ranges[i + 1].upper, ranges[node.right].upper)};
    }
  }
}

std::vector<Equation> EquationFitter::fit(const Tree& tree, double strength,
                                          Monitor& monitor) const {
  const auto& [regressors, moments, ranges] = *sums_;
  const arma::uword y = regressors.size();
  std::vector<Equation> equations(tree.size());
  std::vector<Moments> priors;  // of the nodes above, by depth
  for (Index i = 0; i < tree.size(); ++i) {
    monitor.check();
    const Node& node = tree.nodes[i];
    Equation& equation = equations[i];
    const double margin = kMargin * (ranges[i].upper - ranges[i].lower);
    equation.lower = ranges[i].lower - margin;
    equation.upper = ranges[i].upper + margin;
    if (ranges[0].lower >= 0) equation.lower = std::max(equation.lower, 0.0);

    Moments pooled = moments[i];
    priors.resize(node.depth);
    if (i > 0 && strength > 0) {
      Moments prior = priors.back();
      const double scale = std::min(strength / prior.weight, 0x1p50);
      prior.cross *= scale;
      prior.weight *= scale;
      prior.n *= scale;
      pooled += prior;
      const double pull = prior.weight / pooled.weight;
      const Equation& above = equations[node.parent];
      equation.lower += pull * (above.lower - equation.lower);
      equation.upper += pull * (above.upper - equation.upper);
    }

    const Selection selection = select_terms(pooled);
    if (!node.is_leaf()) priors.push_back(following(pooled, selection));
    equation.intercept = pooled.mean[y];
    double effects = 0;
    for (Index step = 0; step < selection.used; ++step) {
      const Index k = selection.ranked[step];
      const Regressor& regressor = regressors[k];
      const double slope = selection.slopes[k];
      const double effect = slope * moments[i].cross.at(k, k) * slope;
      equation.terms.push_back(
          {regressor.column, slope * regressor.unit, regressor.centre, effect});
      equation.intercept -=
          slope * (pooled.mean[k] + regressor.centre * regressor.unit);
      effects += effect;
    }
    // The terms share what the equation explains, by the spread each causes.
    const double explained = moments[i].cross.at(y, y) *
                             (1 - selection.loss / pooled.cross.at(y, y));
    for (Equation::Term& term : equation.terms) {
      term.gain = effects > 0 ? term.gain / effects * explained : 0;
    }
  }
  return equations;
}

}  // namespace cartreg
