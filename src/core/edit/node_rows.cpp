#include "core/edit/node_rows.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "core/source/memory/memory_rows.h"
#include "core/util/sort_by_key.h"

namespace cartreg {

SplitSearch measure(const Sample& sample, const Settings& settings, Rows rows,
                    Bounds bounds, const Workers& workers) {
  workers.monitor().check();
  Settings unsplit = settings;
  unsplit.max_depth = 0;
  MemoryRows memory(sample, unsplit, std::move(rows));
  SplitSearch split_search;
  split_search.open_node = memory.root();
  split_search.open_node.bounds = bounds;
  settings.splitter->examine(memory, &split_search, unsplit, workers);
  if (std::isnan(split_search.node.loss))
    memory.sum_losses(&split_search, *settings.loss, workers);
  split_search.open_node = {};
  return split_search;
}

RowsByNode::RowsByNode(const Tree& tree, const Sample& sample,
                       const int* leaves, const Workers& workers)
    : begins_(tree.size()), ends_(tree.size()) {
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
  const Rows& rows = sample.rows();
  const auto n = static_cast<Index>(rows.size());
  Rows places(n);
  for (Index k = 0; k < n; ++k) places[k] = ends_[leaves[rows[k]] - 1]++;
  for (Index i = tree.size(); i-- > 0;) {
    if (!tree.nodes[i].is_leaf()) ends_[i] = ends_[tree.nodes[i].right];
  }

  Table table = sample.table();
  table.rows = n;
  const Index width = table.width();
  values_.resize(width + 1 + (sample.weighted() ? 1 : 0) +
                 (sample.has_counts() ? 1 : 0));
  workers.for_values(n).for_each(values_.size(), [&](std::size_t j) {
    workers.monitor().check();
    values_[j].resize(n);
    double* to = values_[j].data();
    const auto copy = [&](const auto& value) {
      for (Index k = 0; k < n; ++k) to[places[k]] = value(rows[k]);
    };
    if (j < width) {
      const double* from = std::exchange(table.columns[j].values, to);
      copy([=](Index row) { return from[row]; });
    } else if (j == width) {
      copy([&](Index row) { return sample.y(row) / sample.units().response; });
    } else if (j == width + 1) {
      copy([&](Index row) {
        return sample.weight(row) / sample.units().weight;
      });
    } else {
      copy([&](Index row) { return sample.cases(row); });
    }
  });
  // Without columns, since a sample refuses levels that the tree never saw.
  Sample bare({{}, n, table.classes}, values_[width].data(),
              sample.weighted() ? values_[width + 1].data() : nullptr);
  if (sample.has_counts()) bare = bare.counted(values_.back().data(), 1);
  sample_ = bare.with(std::move(table), bare.rows());
}

Rows RowsByNode::of(Index node) const {
  Rows rows(count(node));
  std::iota(rows.begin(), rows.end(), begins_[node]);
  return rows;
}

void each_in_order(const Tree& tree, const RowsByNode& rows,
                   const Workers& workers,
                   const std::function<void(Index, Rows)>& task) {
  std::vector<std::vector<Index>> levels;
  for (Index i = 0; i < tree.size(); ++i) {
    const std::size_t depth = tree.nodes[i].depth;
    levels.resize(std::max(levels.size(), depth + 1));
    if (rows.count(i) > 0) levels[depth].push_back(i);
  }
  // A node leaves its rows in order in the one of its depth's parity.
  std::array<Buffer<Keyed>, 2> items{Buffer<Keyed>(rows.count(0)),
                                     Buffer<Keyed>(rows.count(0))};
  for (std::size_t depth = levels.size(); depth-- > 0;) {
    const std::vector<Index>& level = levels[depth];
    workers.for_values(rows.count(0))
        .for_each(level.size(), [&](std::size_t k) {
          const Index i = level[k];
          const Index n = rows.count(i);
          Keyed* own = items[depth % 2].data() + rows.begin(i);
          Keyed* below = items[1 - depth % 2].data() + rows.begin(i);
          Rows ordered = rows.of(i);
          if (tree.nodes[i].is_leaf()) {
            for (Index r = 0; r < n; ++r)
              own[r] = {rows.sample().y(ordered[r]), ordered[r]};
            sort_by_key(own, below, n);
          } else {
            Keyed* right = below + rows.count(i + 1);
            std::merge(
                below, right, right, below + n, own,
                [](const Keyed& a, const Keyed& b) { return a.key < b.key; });
          }
          for (Index r = 0; r < n; ++r) ordered[r] = own[r].id;
          task(i, std::move(ordered));
        });
  }
}

}  // namespace cartreg
