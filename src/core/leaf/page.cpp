#include "core/leaf/page.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <utility>
#include <vector>

#include "core/data/totals.h"
#include "core/leaf/equations.h"
#include "core/loss/node_losses.h"

namespace cartreg {
namespace {

// Rounding one number may move a score by this share of the typical error, and
// on the scale of a logarithm or a logit by at most `kMostRounding`.
constexpr double kRoundingShare = 0.02;
constexpr double kMostRounding = 0.01;
// Without noise, it may still move it by this share of the scores' range.
constexpr double kLeastRounding = 1e-5;
// Scores within this limit give no probability of exactly 0 or 1.
constexpr double kMostScore = 15;
constexpr double kMostLog = 700;

// The nearest number of two digits or more that is within `tolerance`. If
// `logarithm`, it is the exponential that has so few digits.
double shortest(double value, double tolerance, bool logarithm) {
  for (int digits = 2; digits <= 12; ++digits) {
    std::array<char, 32> text;
    std::snprintf(text.data(), text.size(), "%.*e", digits - 1,
                  logarithm ? std::exp(value) : value);
    const double read = std::strtod(text.data(), nullptr);
    const double near = logarithm ? std::log(read) : read;
    if (std::abs(near - value) <= tolerance) return near;
  }
  return value;
}

class PageFinisher {
 public:
  PageFinisher(Tree& tree, const Sample& sample)
      : tree_(tree),
        sample_(sample),
        link_(tree.equations[0].link),
        count_(tree.score_count()),
        unit_(sample.units().response),
        parts_(tree.size()),
        rest_(std::size_t{sample.table().rows} * count_) {
    tree.shares.resize(std::size_t{tree.size()} * tree.classes);
    tree.equations[0].lower = -kInfinity;
    tree.equations[0].upper = kInfinity;
    double errors = 0;
    double sizes = 0;
    double weight = 0;
    for (const Index row : sample.rows()) {
      Index leaf = 0;
      tree.descend(sample.table(), row,
                   [&](Index node) { parts_[leaf = node].push_back(row); });
      tree.scores(leaf, sample.table(), row, rest_of(row));
      const double score = *rest_of(row);
      const double y = sample.y(row);
      const double value = (is_log() ? std::exp(score) : score) * unit_;
      scores_ = {std::min(scores_.lower, score),
                 std::max(scores_.upper, score)};
      responses_ = {std::min(responses_.lower, y),
                    std::max(responses_.upper, y)};
      errors += sample.weight(row) * (y - value) * (y - value);
      sizes += sample.weight(row) * value * value;
      weight += sample.weight(row);
    }
    // A response that varies about a huge offset keeps its last digits.
    if (link_ != Link::kIdentity || responses_.lower == responses_.upper)
      errors = std::max(errors, 1e-20 * sizes);
    if (link_ == Link::kIdentity) {
      tolerance_ = kRoundingShare * std::sqrt(errors / weight) / unit_;
    } else if (is_log()) {
      tolerance_ =
          std::min(tolerance_, kRoundingShare * std::sqrt(errors / sizes));
    }
    tolerance_ =
        std::max(tolerance_, kLeastRounding * (scores_.upper - scores_.lower));
  }

  // Nodes must come in preorder.
  void finish(Index i) {
    Equation& equation = tree_.equations[i];
    const Bounds range = limits();
    equation.unit = unit_;
    equation.lower = range.lower;
    equation.upper = range.upper;
    // A row that repeats is taken from `rest_` once.
    Rows& rows = parts_[i];
    const Cases cases(sample_, rows);
    rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
    describe(i, cases.all());

    auto& terms = equation.terms;
    for (Equation::Term& term : terms) {
      term.slope = rows.empty() ? 0 : rounded(term);
      term.gain = spread(term, cases.all());
      const double* x = sample_.table().columns[term.column].values;
      for (const Index row : rows)
        rest_of(row)[term.score] -= term.slope * term.centred(x[row]);
    }
    terms.erase(std::remove_if(terms.begin(), terms.end(),
                               [](const auto& one) { return one.slope == 0; }),
                terms.end());
    for (Index k = 0; k < count_; ++k) {
      const NodeRows own = cases.all();
      double mean = 0;
      for (Index j = 0; j < own.n; ++j)
        mean += own.weight(j) / tree_.nodes[i].weight * rest_of(own.row[j])[k];
      mean = std::abs(mean) <= tolerance_
                 ? 0
                 : shortest(mean, tolerance_, is_log());
      equation.intercept_of(k) = mean;
      for (const Index row : rows) rest_of(row)[k] -= mean;
    }
  }

 private:
  bool is_log() const { return link_ == Link::kLog; }
  double* rest_of(Index row) { return &rest_[std::size_t{row} * count_]; }

  Bounds limits() const {
    if (tree_.classes > 0) return {-kMostScore, kMostScore};
    if (is_log()) {
      const Bounds finite{-kMostLog, kMostLog};
      return {shortest(finite.clip(scores_.lower - 1), 0.1, true),
              shortest(finite.clip(scores_.upper + 1), 0.1, true)};
    }
    const Bounds wide =
        equation_limits(responses_, possible_range(responses_, unit_));
    const double slack = 0.02 * (responses_.upper - responses_.lower) / unit_;
    return {shortest(wide.lower / unit_, slack, false),
            shortest(wide.upper / unit_, slack, false)};
  }

  // A slope's multiplier is for the greatest power of ten within its range.
  double rounded(const Equation::Term& term) const {
    const double reach = term.is_step() ? 1 : term.to - term.from;
    if (std::abs(term.slope) * reach <= tolerance_) return 0;
    const double per =
        is_log() ? std::pow(10, std::floor(std::log10(reach) + 1e-9)) : 1;
    return shortest(term.slope * per, tolerance_ * per / reach, is_log()) / per;
  }

  // The weighted squares of what a term adds, about their mean.
  double spread(const Equation::Term& term, const NodeRows& rows) const {
    const double slope = term.slope * (link_ == Link::kIdentity ? unit_ : 1);
    double squares = 0;
    double weight = 0;
    double mean = 0;
    for (Index i = 0; i < rows.n; ++i) {
      const double gap = slope * term.centred(rows.x(term.column, i)) - mean;
      const double share = rows.weight(i) / (weight + rows.weight(i));
      squares += weight * share * gap * gap;
      weight += rows.weight(i);
      mean += share * gap;
    }
    return squares;
  }

  // A node without rows has its parent's mean.
  void describe(Index i, const NodeRows& rows) {
    Node& node = tree_.nodes[i];
    node.n = rows.n;
    node.weight = 0;
    node.held = false;
    node.value = node.free_value = tree_.nodes[node.parent].value;
    if (rows.n == 0) {
      std::copy_n(tree_.shares_of(node.parent), tree_.classes,
                  tree_.shares_of(i));
      return;
    }
    const Totals totals = totals_of(rows);
    node.weight = totals.weight;
    node.value = node.free_value = totals.mean();
    for (Index k = 0; k < tree_.classes; ++k)
      tree_.shares_of(i)[k] = std::min(totals.classes[k] / totals.weight, 1.0);
  }

  Tree& tree_;
  const Sample& sample_;
  Link link_;
  Index count_;  // of a row's scores
  double unit_;
  std::vector<Rows> parts_;
  std::vector<double>
      rest_;  // of each score, after the nodes that are finished
  Bounds scores_{kInfinity, -kInfinity};
  Bounds responses_{kInfinity, -kInfinity};
  double tolerance_ = kMostRounding;
};

class PageFitter final : public LeafFitter {
 public:
  explicit PageFitter(double baseline) : baseline_(baseline) {}

  double baseline() const override { return baseline_; }
  bool changes(double /*strength*/) const override { return true; }
  void fit(Tree& /*tree*/, double /*strength*/,
           Monitor& /*monitor*/) const override {}

  // Shares the loss that the model removes by the spread that each term, and
  // each split's two intercepts, add to the scores.
  void credit(Tree& tree) const override {
    const Equation& root = tree.equations[0];
    const double unit = root.link == Link::kIdentity ? root.unit : 1;
    double explained = baseline_;
    double total = 0;
    for (Index i = 0; i < tree.size(); ++i) {
      Node& node = tree.nodes[i];
      for (const auto& term : tree.equations[i].terms) total += term.gain;
      node.gain = 0;
      if (node.is_leaf()) explained -= node.loss;
      if (node.is_leaf() || node.weight == 0) continue;
      const double weight = tree.nodes[i + 1].weight *
                            (tree.nodes[node.right].weight / node.weight);
      for (Index k = 0; k < tree.score_count(); ++k) {
        const double gap = (tree.equations[i + 1].intercept_of(k) -
                            tree.equations[node.right].intercept_of(k)) *
                           unit;
        node.gain += weight * gap * gap;
      }
      total += node.gain;
    }
    const auto share = [&](double& gain) {
      gain = total > 0 ? gain / total * std::max(explained, 0.0) : 0;
    };
    for (Index i = 0; i < tree.size(); ++i) {
      share(tree.nodes[i].gain);
      for (auto& term : tree.equations[i].terms) share(term.gain);
    }
  }

 private:
  double baseline_;
};

class PageModel final : public LeafModel {
 public:
  explicit PageModel(std::shared_ptr<const LossFunction> loss)
      : loss_(std::move(loss)) {}

  std::unique_ptr<LeafFitter> fitter(
      const Tree& tree, const Sample& sample, const Rows& rows,
      const Workers& /*workers*/) const override {
    const Tree constant{{tree.nodes[0]}, {}, tree.classes, tree.shares};
    double baseline = 0;
    for (const Index row : rows)
      baseline += sample.weight(row) * loss_->loss_at(constant, 0, sample, row);
    return std::make_unique<PageFitter>(baseline);
  }

 private:
  std::shared_ptr<const LossFunction> loss_;
};

}  // namespace

void finish_page(Tree& tree, const Sample& sample, const LossFunction& loss,
                 Monitor& monitor) {
  PageFinisher finisher(tree, sample);
  for (Index i = 0; i < tree.size(); ++i) {
    monitor.check();
    finisher.finish(i);
  }
  losses_on_rows(tree, loss, sample, {monitor, 1});
  for (Node& node : tree.nodes) node.slack = sum_rounding(node.n) * node.loss;
}

std::shared_ptr<const LeafModel> page_leaves(
    std::shared_ptr<const LossFunction> loss) {
  return std::make_shared<PageModel>(std::move(loss));
}

}  // namespace cartreg
