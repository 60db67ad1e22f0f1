// A loss as a function of a response and a prediction. It knows nothing of how
// splits are searched, or of what a leaf holds.
#pragma once

#include <memory>
#include <string>

#include "core/data/sample.h"
#include "core/tree/tree.h"

namespace cartreg {

class LossFunction {
 public:
  virtual ~LossFunction() = default;

  // The loss of predicting `value` for one response of weight 1.
  virtual double row_loss(double y, double value) const = 0;

  // The same for a row of the sample, and what a node predicts for it.
  virtual double loss_at(const Tree& tree, Index node, const Sample& sample,
                         Index row) const {
    return row_loss(sample.y(row), tree.predict(node, sample.table(), row));
  }

  // What cross-validation scores such a row by, and what its errors are shares
  // of, if the tree's losses are shares of `unit`.
  virtual double score_at(const Tree& tree, Index node, const Sample& sample,
                          Index row) const {
    return row_loss(sample.y(row), tree.predict(node, sample.table(), row));
  }
  virtual double score_unit(const Tree& /*tree*/, double unit) const {
    return unit;
  }

  // How fast a response's loss falls as `value` rises, just above that value if
  // `up` and else just below, times any factor that depends on it alone.
  virtual double negative_gradient(double y, double value, bool /*up*/) const {
    return y - value;
  }

  // The power of the response's unit that the loss is measured in.
  virtual double degree() const = 0;

  // Whether every response has a finite loss about this prediction.
  virtual bool can_predict(double /*value*/) const { return true; }
};

// A loss as one member of its family.
struct LossSpec {
  enum class Family : std::uint8_t {
    kSquared,
    kPinball,
    kTweedie,
    kGini,
    kEntropy
  };

  // `given` is the user's power or quantile. Throws std::invalid_argument if
  // there is no such loss.
  LossSpec(const std::string& name, double given, Index class_count);

  Family family;
  double parameter;  // the power or the quantile
  double scale;      // 2 for absolute error, which is twice the median's loss
  Index classes;
};

std::shared_ptr<const LossFunction> make_loss(const LossSpec& spec);

}  // namespace cartreg
