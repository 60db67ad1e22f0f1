// A block of rows walks the tree one level at a time. The rows' steps do not
// depend on each other and take no branch, so the processor overlaps them.
#include "predict.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace cartreg {
namespace {

constexpr Index kBlock = 256;
constexpr Index kBlocksPerTask = 64;

// What a numeric split needs of `Split::goes_left()`, packed for speed.
struct Step {
  const double* values;
  double threshold;
  // Left, right and missing: the child, doubled, plus 1 unless it is a leaf.
  std::array<Index, 3> next;
  bool categorical;
};

std::vector<Step> steps_of(const Tree& tree, const Table& table) {
  const auto target = [&](Index node) {
    return 2 * node + (tree.nodes[node].is_leaf() ? 0 : 1);
  };
  std::vector<Step> steps(tree.size());
  for (Index i = 0; i < tree.size(); ++i) {
    const Node& node = tree.nodes[i];
    if (node.is_leaf()) continue;
    const Split& split = node.split;
    steps[i] = {table.columns[split.column].values,
                split.threshold,
                {target(i + 1), target(node.right),
                 target(split.missing_left ? i + 1 : node.right)},
                !split.levels.empty()};
  }
  return steps;
}

void walk(const Tree& tree, const Step* steps, Index first, Index count,
          std::array<Index, kBlock>& at) {
  std::array<Index, kBlock> walking;
  std::iota(walking.begin(), walking.begin() + count, 0);
  at.fill(0);
  while (count > 0 && tree.size() > 1) {
    Index still = 0;
    for (Index k = 0; k < count; ++k) {
      const Index i = walking[k];
      const Step& step = steps[at[i]];
      const double x = step.values[first + i];
      Index way = static_cast<Index>(!(x <= step.threshold)) +
                  static_cast<Index>(std::isnan(x));
      if (step.categorical) way = tree.nodes[at[i]].split.goes_left(x) ? 0 : 1;
      const Index next = step.next[way];
      at[i] = next / 2;
      walking[still] = i;
      still += next & 1U;
    }
    count = still;
  }
}

}  // namespace

void predict(const Tree& tree, const Table& table, int* leaves, double* values,
             const Workers& workers) {
  const std::vector<Step> steps = steps_of(tree, table);
  constexpr Index kTask = kBlock * kBlocksPerTask;
  workers.monitor().expect(table.rows);
  workers.for_each((table.rows + kTask - 1) / kTask, [&](std::size_t task) {
    const auto start = static_cast<Index>(task * kTask);
    const Index end = std::min(start + kTask, table.rows);
    std::array<Index, kBlock> at;
    for (Index first = start; first < end; first += kBlock) {
      workers.monitor().check();
      const Index count = std::min(kBlock, end - first);
      walk(tree, steps.data(), first, count, at);
      for (Index i = 0; leaves != nullptr && i < count; ++i)
        leaves[first + i] = static_cast<int>(at[i] + 1);
      for (Index i = 0; values != nullptr && i < count; ++i)
        values[first + i] = tree.predict(at[i], table, first + i);
    }
    workers.monitor().advance(end - start);
  });
}

}  // namespace cartreg
