#include "core/fit/leaves.h"

#include <vector>

namespace cartreg {
namespace {

class ConstantFitter final : public LeafFitter {
 public:
  explicit ConstantFitter(const Tree& tree) : baseline_(tree.nodes[0].loss) {
    grown_.reserve(tree.size());
    for (const Node& node : tree.nodes) grown_.push_back(node.value);
  }

  double baseline() const override { return baseline_; }
  bool changes(double strength) const override { return strength > 0; }

  void fit(Tree& tree, double strength, Monitor& /*monitor*/) const override {
    for (Index i = 1; i < tree.size(); ++i) {
      Node& node = tree.nodes[i];
      const Node& parent = tree.nodes[node.parent];
      const double step = grown_[i] - grown_[node.parent];
      node.value = strength == 0
                       ? grown_[i]
                       : parent.value + step / (1 + strength / parent.weight);
    }
  }

 private:
  double baseline_;
  std::vector<double> grown_;
};

}  // namespace

std::unique_ptr<LeafFitter> constant_leaves(const Tree& tree) {
  return std::make_unique<ConstantFitter>(tree);
}

}  // namespace cartreg
