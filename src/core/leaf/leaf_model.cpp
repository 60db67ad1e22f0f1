#include "core/leaf/leaf_model.h"

#include <vector>

namespace cartreg {
namespace {

class ConstantFitter final : public LeafFitter {
 public:
  explicit ConstantFitter(const Tree& tree)
      : baseline_(tree.nodes[0].loss), shares_(tree.shares) {
    grown_.reserve(tree.size());
    for (const Node& node : tree.nodes) grown_.push_back(node.value);
  }

  double baseline() const override { return baseline_; }
  bool changes(double strength) const override { return strength > 0; }

  void fit(Tree& tree, double strength, Monitor& /*monitor*/) const override {
    for (Index i = 1; i < tree.size(); ++i) {
      Node& node = tree.nodes[i];
      const Node& parent = tree.nodes[node.parent];
      const auto shrunk = [&](double own, double parents, double start) {
        return strength == 0
                   ? own
                   : start + (own - parents) / (1 + strength / parent.weight);
      };
      node.value = shrunk(grown_[i], grown_[node.parent], parent.value);
      for (std::size_t k = 0; k < tree.classes; ++k) {
        const std::size_t own = std::size_t{i} * tree.classes + k;
        const std::size_t above = std::size_t{node.parent} * tree.classes + k;
        tree.shares[own] = std::clamp(
            shrunk(shares_[own], shares_[above], tree.shares[above]), 0.0, 1.0);
      }
    }
  }

 private:
  double baseline_;
  std::vector<double> grown_;
  std::vector<double> shares_;
};

}  // namespace

std::unique_ptr<LeafFitter> constant_leaves(const Tree& tree) {
  return std::make_unique<ConstantFitter>(tree);
}

}  // namespace cartreg
