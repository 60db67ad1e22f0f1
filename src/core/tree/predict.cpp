// A batch of rows walks the tree one level at a time. The rows' steps do not
// depend on each other and take no branch, so the processor overlaps them.
#include "core/tree/predict.h"

#include <algorithm>
#include <array>
#include <bitset>
#include <numeric>

namespace cartreg {
namespace {

constexpr Index kBatchRows = 256;
constexpr Index kBatchesPerTask = 64;

// `Split::goes_left()`, packed for speed. A leaf's step leads back to it.
struct Step {
  const double* values;
  double threshold;
  std::array<Index, 3> next;  // for left, right and missing
  Index levels;               // its set of codes, or 0 if it has a threshold
};

class Walker {
 public:
  Walker(const Tree& tree, const Table& table)
      : tree_(tree), steps_(tree.size()), sets_(1) {
    for (Index i = 0; i < tree.size(); ++i) {
      const Node& node = tree.nodes[i];
      const Split& split = node.split;
      if (node.is_leaf()) {
        steps_[i] = {steps_[node.parent].values, 0, {i, i, i}, 0};
        continue;
      }
      steps_[i] = {table.columns[split.column].values,
                   split.threshold,
                   {i + 1, node.right, split.missing_left ? i + 1 : node.right},
                   0};
      if (split.levels.empty()) continue;
      steps_[i].levels = static_cast<Index>(sets_.size());
      auto& right = sets_.emplace_back();
      for (const int code : split.levels) {
        if (code < kQuickCodes) right.set(code);
      }
      if (split.levels_left) right.flip();
    }
  }

  // Finds the leaves of `count` rows from `first`.
  void walk(Index first, Index count,
            std::array<Index, kBatchRows>& leaves) const {
    std::array<Index, kBatchRows> rows;
    std::array<Index, kBatchRows> at{};
    std::iota(rows.begin(), rows.begin() + count, first);
    leaves.fill(0);
    while (count > 0 && steps_.size() > 1) {
      for (int level = 0; level < kLevelsAtOnce; ++level) {
        for (Index k = 0; k < count; ++k) {
          const Step& step = steps_[at[k]];
          at[k] = step.next[way(step, at[k], step.values[rows[k]])];
        }
      }
      Index still = 0;
      for (Index k = 0; k < count; ++k) {
        const Index node = at[k];
        leaves[rows[k] - first] = node;
        rows[still] = rows[k];
        at[still] = node;
        still += static_cast<Index>(steps_[node].next[0] != node);
      }
      count = still;
    }
  }

 private:
  static constexpr int kLevelsAtOnce = 5;
  static constexpr int kQuickCodes = 256;

  std::size_t way(const Step& step, Index node, double x) const {
    if (step.levels == 0) {
      return static_cast<std::size_t>(!(x <= step.threshold)) +
             static_cast<std::size_t>(std::isnan(x));
    }
    if (x >= 0 && x < kQuickCodes)
      return sets_[step.levels][static_cast<int>(x)] ? 1 : 0;
    return tree_.nodes[node].split.goes_left(x) ? 0 : 1;
  }

  const Tree& tree_;
  std::vector<Step> steps_;
  std::vector<std::bitset<kQuickCodes>> sets_;  // the low codes that go right
};

}  // namespace

void predict(const Tree& tree, const Table& table, int* leaves, double* values,
             const Workers& workers) {
  const Walker walker(tree, table);
  constexpr Index kTask = kBatchRows * kBatchesPerTask;
  workers.monitor().expect(table.rows);
  workers.for_each((table.rows + kTask - 1) / kTask, [&](std::size_t task) {
    const auto start = static_cast<Index>(task * kTask);
    const Index end = std::min(start + kTask, table.rows);
    std::array<Index, kBatchRows> at;
    for (Index first = start; first < end; first += kBatchRows) {
      workers.monitor().check();
      const Index count = std::min(kBatchRows, end - first);
      walker.walk(first, count, at);
      for (Index i = 0; leaves != nullptr && i < count; ++i)
        leaves[first + i] = static_cast<int>(at[i] + 1);
      for (Index i = 0; values != nullptr && i < count; ++i)
        values[first + i] = tree.predict(at[i], table, first + i);
    }
    workers.monitor().advance(end - start);
  });
}

void predict(const Tree& tree, const Table& table, const Rows& by_leaf,
             int* leaves, double* values) {
  const Index* row = by_leaf.data();
  for (Index i = 0; i < tree.size(); ++i) {
    const Node& node = tree.nodes[i];
    if (!node.is_leaf()) continue;
    for (const Index* end = row + node.n; row != end; ++row) {
      leaves[*row] = static_cast<int>(i + 1);
      values[*row] = node.value;
    }
  }
  // Equations read the columns, which is quicker in the table's order.
  for (Index i = 0; !tree.equations.empty() && i < table.rows; ++i)
    values[i] = tree.predict(leaves[i] - 1, table, i);
}

}  // namespace cartreg
