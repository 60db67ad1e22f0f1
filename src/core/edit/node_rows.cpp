#include "core/edit/node_rows.h"

#include <stdexcept>
#include <utility>

#include "core/search/memory_rows.h"

namespace cartreg {

Inquiry measure(const Sample& sample, const Settings& settings, Rows rows,
                Bounds bounds, const Workers& workers) {
  workers.monitor().check();
  Settings unsplit = settings;
  unsplit.max_depth = 0;
  MemoryRows memory(sample, unsplit, std::move(rows));
  Inquiry inquiry;
  inquiry.bud = memory.root();
  inquiry.bud.bounds = bounds;
  settings.criterion->examine(memory, &inquiry, unsplit, workers);
  if (std::isnan(inquiry.node.loss))
    memory.sum_losses(&inquiry, *settings.criterion, workers);
  inquiry.bud = {};
  return inquiry;
}

RowsByNode::RowsByNode(const Tree& tree, const Sample& sample,
                       const int* leaves)
    : rows_(sample.rows().size()), begins_(tree.size()), ends_(tree.size()) {
  for (const Index row : sample.rows()) {
    const Index leaf = static_cast<Index>(leaves[row]) - 1;
    if (leaf >= tree.size() || !tree.nodes[leaf].is_leaf())
      throw std::invalid_argument("`leaf` is not valid.");
    ++ends_[leaf];
  }
  for (Index i = 0, total = 0; i < tree.size(); ++i) {
    begins_[i] = total;
    total += std::exchange(ends_[i], total);
  }
  for (const Index row : sample.rows()) rows_[ends_[leaves[row] - 1]++] = row;
  for (Index i = tree.size(); i-- > 0;) {
    if (!tree.nodes[i].is_leaf()) ends_[i] = ends_[tree.nodes[i].right];
  }
}

}  // namespace cartreg
