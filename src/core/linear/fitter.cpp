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

class EquationFitter final : public LeafFitter {
 public:
  EquationFitter(const Tree& tree, const Sample& sample, const Rows& rows);

  double baseline() const override { return baseline_; }
  bool changes(double /*strength*/) const override { return true; }
  void fit(Tree& tree, double strength, Monitor& monitor) const override;
  void credit(Tree& tree) const override;

 private:
  double baseline_;
  std::vector<Regressor> regressors_;
  std::vector<Moments> moments_;  // by node
  std::vector<Bounds> ranges_;    // of the response, by node
};

EquationFitter::EquationFitter(const Tree& tree, const Sample& sample,
                               const Rows& rows) {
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

  baseline_ = squared_summary(totals_of(cases.all())).loss;
  regressors_ = find_regressors(cases.all(), tree.nodes[0].value);
  moments_.resize(tree.size());
  ranges_.resize(tree.size());
  for (Index i = tree.size(); i-- > 0;) {
    const Node& node = tree.nodes[i];
    if (node.is_leaf()) {
      const NodeRows leaf = cases.range(ends[i] - node.n, ends[i]);
      const auto range = std::minmax_element(leaf.y, leaf.y + leaf.n);
      moments_[i] = Moments(regressors_, leaf);
      ranges_[i] = {*range.first, *range.second};
    } else {
      moments_[i] = moments_[i + 1];
      moments_[i] += moments_[node.right];
      ranges_[i] = {std::min(ranges_[i + 1].lower, ranges_[node.right].lower),
                    std::max(ranges_[i + 1].upper, ranges_[node.right].upper)};
    }
  }
}

void EquationFitter::fit(Tree& tree, double strength, Monitor& monitor) const {
  const arma::uword y = regressors_.size();
  std::vector<Equation> equations(tree.size());
  std::vector<Moments> priors;  // of the nodes above, by depth
  for (Index i = 0; i < tree.size(); ++i) {
    monitor.check();
    const Node& node = tree.nodes[i];
    Equation& equation = equations[i];
    const double margin = kMargin * (ranges_[i].upper - ranges_[i].lower);
    equation.lower = ranges_[i].lower - margin;
    equation.upper = ranges_[i].upper + margin;
    if (ranges_[0].lower >= 0) equation.lower = std::max(equation.lower, 0.0);

    Moments pooled = moments_[i];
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
      const Regressor& regressor = regressors_[k];
      const double slope = selection.slopes[k];
      const double effect = slope * moments_[i].cross.at(k, k) * slope;
      equation.terms.push_back(
          {regressor.column, slope * regressor.unit, regressor.centre, effect});
      equation.intercept -=
          slope * (pooled.mean[k] + regressor.centre * regressor.unit);
      effects += effect;
    }
    // The terms share what the equation explains, by the spread each causes.
    const double explained = moments_[i].cross.at(y, y) *
                             (1 - selection.loss / pooled.cross.at(y, y));
    for (Equation::Term& term : equation.terms) {
      term.gain = effects > 0 ? term.gain / effects * explained : 0;
    }
  }
  tree.equations = std::move(equations);
}

// A split keeps what it gains for the means alone. The terms hold the rest.
void EquationFitter::credit(Tree& tree) const {
  for (Index i = 0; i < tree.size(); ++i) {
    Node& node = tree.nodes[i];
    if (node.is_leaf()) continue;
    const Node& left = tree.nodes[i + 1];
    const Node& right = tree.nodes[node.right];
    const double gap = left.value - right.value;
    node.gain = left.weight * (right.weight / node.weight) * gap * gap;
  }
}

}  // namespace

std::unique_ptr<LeafFitter> equation_leaves(const Tree& tree,
                                            const Sample& sample,
                                            const Rows& rows) {
  return std::make_unique<EquationFitter>(tree, sample, rows);
}

}  // namespace cartreg
