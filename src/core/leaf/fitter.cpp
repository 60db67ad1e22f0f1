#include "core/leaf/fitter.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "core/leaf/least_squares.h"
#include "core/leaf/terms.h"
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

// Imaginary rows of this `weight` that are like `parent`, in the regressors of
// `own`. One that the parent lacks is spread as in `own`, and tells nothing.
Moments imagine(const Moments& parent, const Moments& own, double weight) {
  const double scale = std::min(weight / parent.weight, 0x1p50);
  Moments prior = own;
  prior.n = parent.n * scale;
  prior.weight = parent.weight * scale;
  prior.cross = arma::diagmat(own.cross) * (prior.weight / own.weight);
  std::vector<std::pair<Index, Index>> shared{{own.size(), parent.size()}};
  for (Index k = 0; k < own.size(); ++k) {
    const Index there = parent.find(own.regressors[k].feature);
    if (there == parent.size()) continue;
    shared.emplace_back(k, there);
    prior.regressors[k] = parent.regressors[there];
  }
  for (const auto& a : shared) {
    prior.mean[a.first] = parent.mean[a.second];
    for (const auto& b : shared) {
      prior.cross.at(a.first, b.first) =
          parent.cross.at(a.second, b.second) * scale;
    }
  }
  return prior;
}

class EquationFitter final : public LeafFitter {
 public:
  EquationFitter(const Tree& tree, const Sample& sample, const Rows& rows,
                 Vocabulary vocabulary);

  double baseline() const override { return baseline_; }
  bool changes(double /*strength*/) const override { return true; }
  void fit(Tree& tree, double strength, Monitor& monitor) const override;
  void credit(Tree& tree) const override { credit_means(tree); }

 private:
  NodeRows rows_of(const Tree& tree, Index node) const {
    return cases_->range(begins_[node], begins_[node] + tree.nodes[node].n);
  }
  Bounds limits(Index node) const;
  Moments with_terms(const Tree& tree, Index node, const Equation& above) const;
  Selection solve(Moments pooled, const Moments& own, Equation& equation) const;

  double unit_;  // the user's unit of the response
  double baseline_;
  std::vector<double> fills_;     // by column
  std::optional<Cases> cases_;    // leaf by leaf
  std::vector<Index> begins_;     // by node
  std::vector<Moments> moments_;  // by node
  std::vector<Bounds> ranges_;    // of the response, by node
};

EquationFitter::EquationFitter(const Tree& tree, const Sample& sample,
                               const Rows& rows, Vocabulary vocabulary)
    : unit_(sample.units().response),
      fills_(sample.table().width()),
      begins_(tree.size()),
      moments_(tree.size()),
      ranges_(tree.size()) {
  const std::vector<Feature> slopes =
      slope_features(sample.table(), vocabulary);
  const bool steps = has_steps(sample.table(), vocabulary);
  cases_.emplace(sample, rows);
  baseline_ = squared_summary(totals_of(cases_->all())).loss;
  for (const Feature& slope : slopes)
    fills_[slope.column] = finite_mean(cases_->all(), slope.column);

  for (Index i = 0, total = 0; i < tree.size(); ++i) {
    begins_[i] = total;
    if (tree.nodes[i].is_leaf()) total += tree.nodes[i].n;
  }
  std::vector<Index> ends = begins_;
  Rows by_leaf(rows.size());
  for (const Index row : rows) {
    Index leaf = 0;
    tree.descend(sample.table(), row, [&](Index node) { leaf = node; });
    by_leaf[ends[leaf]++] = row;
  }
  cases_.emplace(sample, std::move(by_leaf));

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
    // Children that try every column spare their parent a pass over its rows.
    if (!node.is_leaf() && !steps && moments_[i + 1].size() == slopes.size() &&
        moments_[node.right].size() == slopes.size()) {
      moments_[i] = moments_[i + 1];
      moments_[i] += moments_[node.right];
    } else {
      const Design design(own, features_of(own, vocabulary), fills_);
      moments_[i] =
          Moments(design, regressors_to_try(design, own, node.value), own);
    }
  }
  if (!steps && slopes.size() <= kMostTried) cases_.reset();
}

Bounds EquationFitter::limits(Index node) const {
  const Bounds& range = ranges_[node];
  const double margin = kMargin * (range.upper - range.lower);
  Bounds limits{range.lower - margin, range.upper + margin};
  if (ranges_[0].lower >= 0) {
    limits.lower = std::max(limits.lower, 0.0);
    // A logical response, or another share of a whole.
    if (ranges_[0].upper == unit_) limits.upper = std::min(limits.upper, unit_);
  }
  return limits;
}

// A node can follow its parent's equation only if it tries the same terms.
Moments EquationFitter::with_terms(const Tree& tree, Index node,
                                   const Equation& above) const {
  const Moments& own = moments_[node];
  std::vector<Feature> features;
  for (const Regressor& regressor : own.regressors)
    features.push_back(regressor.feature);
  for (const Equation::Term& term : above.terms) {
    if (own.find(term) == own.size())
      features.push_back({term.column, term.levels});
  }
  if (features.size() == own.size()) return own;
  const NodeRows rows = rows_of(tree, node);
  const Design design(rows, features, fills_);
  std::vector<Index> all(design.size());
  std::iota(all.begin(), all.end(), 0);
  return {design, all, rows};
}

// Sets the intercept and terms of a node, whose rows are among the `pooled`.
Selection EquationFitter::solve(Moments pooled, const Moments& own,
                                Equation& equation) const {
  const Index y = pooled.size();
  Selection selection = select_terms(pooled);
  const auto slope_of = [&](Index k) {
    return selection.slopes[k] / unit_ * pooled.regressors[k].unit;
  };
  // A slope that no double can hold is passed over.
  for (Index step = 0; step < selection.used;) {
    const Index k = selection.ranked[step++];
    if (std::isfinite(slope_of(k)) && slope_of(k) != 0) continue;
    pooled.cross.at(k, k) = 0;
    selection = select_terms(pooled);
    step = 0;
  }

  double intercept = pooled.mean[y];
  double effects = 0;
  for (Index step = 0; step < selection.used; ++step) {
    const Index k = selection.ranked[step];
    const Regressor& regressor = pooled.regressors[k];
    const double slope = selection.slopes[k];
    const double own_slope = slope * (regressor.unit / own.regressors[k].unit);
    const double effect = own_slope * own.cross.at(k, k) * own_slope;
    equation.terms.push_back({regressor.feature, slope_of(k),
                              fills_[regressor.feature.column], effect});
    intercept -= slope * (pooled.mean[k] + regressor.centre * regressor.unit);
    effects += effect;
  }
  equation.intercept = intercept / unit_;
  equation.unit = unit_;
  // The terms share what the equation explains, by the spread each causes.
  const double explained =
      own.cross.at(y, y) * (1 - selection.loss / pooled.cross.at(y, y));
  for (Equation::Term& term : equation.terms)
    term.gain = effects > 0 ? term.gain / effects * explained : 0;
  return selection;
}

void EquationFitter::fit(Tree& tree, double strength, Monitor& monitor) const {
  std::vector<Equation> equations(tree.size());
  std::vector<Moments> priors;  // of the nodes above, by depth
  for (Index i = 0; i < tree.size(); ++i) {
    monitor.check();
    const Node& node = tree.nodes[i];
    Equation& equation = equations[i];
    const Equation& above = equations[node.parent];
    const Bounds own_limits = limits(i);
    equation.lower = own_limits.lower;
    equation.upper = own_limits.upper;

    const bool shrinks = i > 0 && strength > 0;
    const Moments own =
        shrinks && cases_ ? with_terms(tree, i, above) : moments_[i];
    Moments pooled = own;
    priors.resize(node.depth);
    if (shrinks) {
      const Moments prior = imagine(priors.back(), own, strength);
      pooled += prior;
      const double pull = prior.weight / pooled.weight;
      equation.lower += pull * (above.lower - equation.lower);
      equation.upper += pull * (above.upper - equation.upper);
    }
    const Selection selection = solve(pooled, own, equation);
    if (!node.is_leaf()) priors.push_back(following(pooled, selection));
  }
  tree.equations = std::move(equations);
}

}  // namespace

void credit_means(Tree& tree) {
  for (Index i = 0; i < tree.size(); ++i) {
    Node& node = tree.nodes[i];
    if (node.is_leaf()) continue;
    const Node& left = tree.nodes[i + 1];
    const Node& right = tree.nodes[node.right];
    const double gap = left.value - right.value;
    node.gain = left.weight * (right.weight / node.weight) * gap * gap;
  }
}

std::unique_ptr<LeafFitter> equation_leaves(const Tree& tree,
                                            const Sample& sample,
                                            const Rows& rows,
                                            Vocabulary vocabulary) {
  return std::make_unique<EquationFitter>(tree, sample, rows, vocabulary);
}

}  // namespace cartreg
