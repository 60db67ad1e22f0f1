// Isotonic regression by recursive partitioning, for any convex loss (Hochbaum
// and Queyranne, 2003). Give a block of leaves their pooled value. The closed
// set that gains most by moving up or down lies on that side in some best
// answer, so the two parts are solved apart. If no set gains, the block is
// done.
#include "core/edit/isotonic.h"

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

namespace cartreg {
namespace {

struct LeafBlock {
  std::vector<Index> leaves;
  std::vector<Edge> edges;  // between positions in `leaves`
  Bounds bounds;
};

// The block of all leaves that have an edge.
LeafBlock whole(const std::vector<Edge>& order, std::size_t nodes) {
  LeafBlock block;
  std::vector<Index> position(nodes, kUnlimited);
  const auto place = [&](Index leaf) {
    if (position[leaf] == kUnlimited) {
      position[leaf] = static_cast<Index>(block.leaves.size());
      block.leaves.push_back(leaf);
    }
    return position[leaf];
  };
  for (const Edge& edge : order)
    block.edges.push_back({place(edge.from), place(edge.to)});
  return block;
}

// The leaves that are not `high`, and those that are, either side of `value`.
std::array<LeafBlock, 2> divide(const LeafBlock& block,
                                const std::vector<bool>& high, double value) {
  std::array<LeafBlock, 2> parts;
  parts[0].bounds = {block.bounds.lower, value};
  parts[1].bounds = {value, block.bounds.upper};
  std::vector<Index> position(high.size());
  for (std::size_t k = 0; k < high.size(); ++k) {
    std::vector<Index>& leaves = parts[high[k] ? 1 : 0].leaves;
    position[k] = static_cast<Index>(leaves.size());
    leaves.push_back(block.leaves[k]);
  }
  for (const Edge& edge : block.edges) {
    if (high[edge.from] != high[edge.to]) continue;
    parts[high[edge.to] ? 1 : 0].edges.push_back(
        {position[edge.from], position[edge.to]});
  }
  return parts;
}

class Solver {
 public:
  Solver(const OrderedLeaves& leaves, const Workers& workers)
      : leaves_(leaves), workers_(workers) {}

  // Sets the values of the leaves that have an edge.
  void solve(std::vector<double>& values) const {
    std::vector<LeafBlock> stack{whole(leaves_.order, values.size())};
    while (!stack.empty()) {
      const LeafBlock block = std::move(stack.back());
      stack.pop_back();
      const double value = pooled(block);
      std::vector<bool> high;
      if (value < block.bounds.upper) high = high_side(block, value, true);
      if (!is_mixed(high) && value > block.bounds.lower)
        high = high_side(block, value, false);
      if (is_mixed(high)) {
        for (LeafBlock& part : divide(block, high, value))
          stack.push_back(std::move(part));
      } else {
        for (const Index leaf : block.leaves) values[leaf] = value;
      }
    }
  }

 private:
  static bool is_mixed(const std::vector<bool>& sides) {
    return std::adjacent_find(sides.begin(), sides.end(),
                              std::not_equal_to<>()) != sides.end();
  }

  double pooled(const LeafBlock& block) const {
    Rows rows;
    for (const Index leaf : block.leaves) {
      const Rows own = leaves_.rows.of(leaf);
      rows.insert(rows.end(), own.begin(), own.end());
    }
    if (rows.empty()) return block.bounds.clip(0);
    return measure(leaves_.sample, leaves_.settings, std::move(rows),
                   block.bounds, workers_)
        .node.value;
  }

  // The closed set that gains most by rising from `value`, or what is left by
  // the one that gains most by falling.
  std::vector<bool> high_side(const LeafBlock& block, double value,
                              bool up) const {
    const Sample& sample = leaves_.sample;
    std::vector<double> gains;
    for (const Index leaf : block.leaves) {
      double descent = 0;
      for (const Index row : leaves_.rows.of(leaf)) {
        descent +=
            sample.weight(row) *
            leaves_.settings.loss->negative_gradient(sample.y(row), value, up);
      }
      gains.push_back(up ? descent : -descent);
    }
    std::vector<Edge> edges = block.edges;
    if (!up) {
      for (Edge& edge : edges) std::swap(edge.from, edge.to);
    }
    std::vector<bool> set = heaviest_closure(gains, edges, workers_.monitor());
    if (!up) set.flip();
    return set;
  }

  const OrderedLeaves& leaves_;
  const Workers& workers_;
};

// Moves each leaf towards its target as far as its neighbours allow, until none
// can move.
void relax(const std::vector<Edge>& order, const std::vector<double>& targets,
           std::vector<double>& values, Monitor& monitor) {
  std::vector<std::vector<Edge>> touching(values.size());
  for (const Edge& edge : order) {
    touching[edge.from].push_back(edge);
    touching[edge.to].push_back(edge);
  }
  for (bool moved = true; moved;) {
    monitor.check();
    moved = false;
    for (Index i = 0; i < values.size(); ++i) {
      Bounds room;
      for (const Edge& edge : touching[i]) {
        if (edge.to == i) room.lower = std::max(room.lower, values[edge.from]);
        if (edge.from == i) room.upper = std::min(room.upper, values[edge.to]);
      }
      const double value = room.clip(targets[i]);
      moved = std::exchange(values[i], value) != value || moved;
    }
  }
}

}  // namespace

std::vector<double> ordered_values(const OrderedLeaves& leaves,
                                   const std::vector<double>& wanted,
                                   const Workers& workers) {
  std::vector<double> values = wanted;
  Solver(leaves, workers).solve(values);
  // A leaf that others have lifted from a rate of 0 needs no stand-in.
  std::vector<double> targets = wanted;
  for (Index i = 0; i < values.size(); ++i) {
    if (values[i] == wanted[i] || leaves.rows.count(i) == 0 ||
        !leaves.settings.loss->can_predict(values[i]))
      continue;
    targets[i] =
        measure(leaves.sample, leaves.settings, leaves.rows.of(i), {}, workers)
            .node.value;
  }
  relax(leaves.order, targets, values, workers.monitor());
  return values;
}

}  // namespace cartreg
