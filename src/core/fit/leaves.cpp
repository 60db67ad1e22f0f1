#include "core/fit/leaves.h"

#include "core/loss/loss.h"

namespace cartreg {

Shrinker::Shrinker(Tree& tree, const Sample& sample, const Rows& rows,
                   const Settings& settings)
    : tree_(tree) {
  if (settings.linear) {
    equations_.emplace(tree, sample, rows);
    return;
  }
  grown_.reserve(tree.size());
  for (const Node& node : tree.nodes) grown_.push_back(node.value);
}

void Shrinker::apply(double strength, Monitor& monitor) {
  if (equations_) {
    tree_.equations = equations_->fit(tree_, strength, monitor);
    return;
  }
  for (Index i = 1; i < tree_.size(); ++i) {
    Node& node = tree_.nodes[i];
    const Node& parent = tree_.nodes[node.parent];
    const double step = grown_[i] - grown_[node.parent];
    node.value = strength == 0
                     ? grown_[i]
                     : parent.value + step / (1 + strength / parent.weight);
  }
}

void recount_losses(Tree& tree, const Sample& sample, Criterion criterion,
                    Monitor& monitor) {
  for (Node& node : tree.nodes) node.loss = 0;
  for (const Index row : sample.rows()) {
    if (row % 1024 == 0) monitor.check();
    tree.descend(sample.table(), row, [&](Index node) {
      tree.nodes[node].loss +=
          sample.weight(row) *
          row_loss(criterion, sample.y(row),
                   tree.predict(node, sample.table(), row));
    });
  }
}

}  // namespace cartreg
