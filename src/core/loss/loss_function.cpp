#include "core/loss/loss_function.h"

#include <array>
#include <stdexcept>

#include "core/loss/impurity.h"
#include "core/loss/quantile.h"
#include "core/loss/tweedie.h"

namespace cartreg {
namespace {

using Family = LossSpec::Family;

class Squared final : public LossFunction {
 public:
  double row_loss(double y, double value) const override {
    return (y - value) * (y - value);
  }
  double degree() const override { return 2; }
};

class Quantile final : public LossFunction {
 public:
  explicit Quantile(Pinball pinball) : pinball_(pinball) {}

  double row_loss(double y, double value) const override {
    return QuantileLoss::row_loss(y, value, pinball_);
  }
  double negative_gradient(double y, double value, bool up) const override {
    return (up ? y > value : y >= value) ? row_loss(1, 0) : -row_loss(0, 1);
  }
  double degree() const override { return 1; }

 private:
  Pinball pinball_;
};

class Tweedie final : public LossFunction {
 public:
  explicit Tweedie(double power) : power_(power) {}

  double row_loss(double y, double value) const override {
    return TweedieDeviance::row_loss(y, value, power_);
  }
  double degree() const override { return 2 - power_; }
  bool can_predict(double value) const override { return value > 0; }

 private:
  double power_;
};

// A node's Gini impurity is the Brier score of its own rows. Held-out rows are
// scored so for entropy too, whose loss is infinite in a leaf without a class.
class Classes final : public LossFunction {
 public:
  explicit Classes(Measure measure) : measure_(measure) {}

  double row_loss(double y, double value) const override {
    return Impurity<2>::row_loss(y, value, measure_);
  }
  double loss_at(const Tree& tree, Index node, const Sample& sample,
                 Index row) const override {
    if (measure_ == Measure::kGini) return score_at(tree, node, sample, row);
    Shares own;
    const double* shares = shares_at(tree, node, sample, row, own);
    // Shrinkage may round a very light class's share to 0.
    return -std::log2(
        std::max(shares[static_cast<int>(sample.y(row))], 0x1p-1000));
  }
  double score_at(const Tree& tree, Index node, const Sample& sample,
                  Index row) const override {
    Shares own;
    return brier(shares_at(tree, node, sample, row, own), tree.classes,
                 sample.y(row));
  }
  double score_unit(const Tree& tree, double unit) const override {
    double sum = 0;
    for (Index k = 0; k < tree.classes; ++k)
      sum += tree.shares[k] * brier(tree.shares_of(0), tree.classes, k);
    return sum > 0 ? sum * tree.nodes[0].weight : unit;
  }
  double degree() const override { return 0; }

 private:
  using Shares = std::array<double, kMostClasses>;

  // The node's shares or, written to `own`, the row's.
  static const double* shares_at(const Tree& tree, Index node,
                                 const Sample& sample, Index row, Shares& own) {
    if (!tree.has_link()) return tree.shares_of(node);
    tree.probabilities(node, sample.table(), row, own.data());
    return own.data();
  }

  static double brier(const double* shares, Index classes, double y) {
    double sum = 0;
    for (Index k = 0; k < classes; ++k) {
      const double miss = (k == y ? 1 : 0) - shares[k];
      sum += miss * miss;
    }
    return sum;
  }

  Measure measure_;
};

}  // namespace

LossSpec::LossSpec(const std::string& name, double given, Index class_count)
    : classes(class_count) {
  struct Row {  // NOLINT(clang-analyzer-optin.performance.Padding)
    const char* name;
    Family family;
    double parameter;
    double scale;
    bool valid;
  };
  const bool has_classes = classes >= 2 && classes <= kMostClasses;
  const Row rows[] = {
      {"squared_error", Family::kSquared, kNaN, 1, true},
      {"absolute_error", Family::kPinball, 0.5, 2, true},
      {"quantile", Family::kPinball, given, 1, given > 0 && given < 1},
      {"poisson", Family::kTweedie, 1, 1, true},
      {"tweedie", Family::kTweedie, given, 1, given >= 1 && given <= 2},
      {"gamma", Family::kTweedie, 2, 1, true},
      {"gini", Family::kGini, kNaN, 1, has_classes},
      {"entropy", Family::kEntropy, kNaN, 1, has_classes}};
  for (const Row& row : rows) {
    if (name != row.name || !row.valid) continue;
    family = row.family;
    parameter = row.parameter;
    scale = row.scale;
    return;
  }
  throw std::invalid_argument("`criterion` is not valid.");
}

std::shared_ptr<const LossFunction> make_loss(const LossSpec& spec) {
  switch (spec.family) {
    case Family::kSquared:
      return std::make_shared<Squared>();
    case Family::kPinball:
      return std::make_shared<Quantile>(Pinball{spec.parameter, spec.scale});
    case Family::kTweedie:
      return std::make_shared<Tweedie>(spec.parameter);
    default:
      return std::make_shared<Classes>(
          spec.family == Family::kGini ? Measure::kGini : Measure::kEntropy);
  }
}

}  // namespace cartreg
