#include "core/loss/node_losses.h"

#include <algorithm>
#include <numeric>

#include "core/tree/predict.h"

namespace cartreg {

Buffer<int> leaves_of(const Tree& tree, const Table& table,
                      const Workers& workers) {
  Buffer<int> leaves(table.rows);
  Monitor silent([&](double /*done*/) { workers.monitor().check(); });
  predict(tree, table, leaves.data(), nullptr, {silent, workers.threads()});
  return leaves;
}

// The rows are summed in parts, whose number does not depend on the threads.
void losses_on_rows(Tree& tree, const LossFunction& loss, const Sample& sample,
                    const Workers& workers, const int* leaves) {
  const Rows& rows = sample.rows();
  Buffer<int> found;
  if (leaves == nullptr) {
    found = leaves_of(tree, sample.table(), workers);
    leaves = found.data();
  }
  const std::size_t parts = std::clamp<std::size_t>(
      rows.size() / std::max<std::size_t>(tree.size(), 16384), 1, 16);
  std::vector<std::vector<double>> losses(parts);
  workers.for_each(parts, [&](std::size_t part) {
    losses[part].resize(tree.size());
    for (std::size_t i = rows.size() * part / parts,
                     end = rows.size() * (part + 1) / parts;
         i < end; ++i) {
      if (i % 1024 == 0) workers.monitor().check();
      const Index row = rows[i];
      tree.visit_path(sample.table(), row, leaves, [&](Index node) {
        losses[part][node] +=
            sample.weight(row) * loss.loss_at(tree, node, sample, row);
      });
    }
  });
  for (Index i = 0; i < tree.size(); ++i) {
    tree.nodes[i].loss = 0;
    for (const std::vector<double>& part : losses)
      tree.nodes[i].loss += part[i];
  }
}

// The loss about any value is that about the mean, plus the mean's own. With
// classes, one row of each class stands for all of them.
void losses_from_sums(Tree& tree, const LossFunction& loss, const Tree& grown) {
  if (tree.classes == 0) {
    for (Index i = 0; i < tree.size(); ++i) {
      // A node without events was grown with a value other than its mean.
      Node& node = tree.nodes[i];
      const double before =
          loss.row_loss(node.free_value, grown.nodes[i].value);
      node.loss +=
          node.weight * (loss.row_loss(node.free_value, node.value) - before);
    }
    return;
  }
  std::vector<double> codes(tree.classes);
  std::iota(codes.begin(), codes.end(), 0.0);
  const Sample sample({{}, tree.classes, tree.classes}, codes.data(), nullptr);
  for (Index i = 0; i < tree.size(); ++i) {
    double mean = 0;
    for (Index k = 0; k < tree.classes; ++k)
      mean += grown.shares_of(i)[k] * loss.loss_at(tree, i, sample, k);
    tree.nodes[i].loss = tree.nodes[i].weight * mean;
  }
}

}  // namespace cartreg
