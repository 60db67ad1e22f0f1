#include "core/tree/prune.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "core/util/buffer.h"
#include "core/util/sort_by_key.h"

namespace cartreg {
namespace {

constexpr Index kNone = kUnlimited;

// Splits that collapse together, named by the top one. It is also an item of a
// skew heap, with the highest penalty on top.
struct Block {
  double gain = 0;
  double splits = 1;
  Index left = kNone;
  Index right = kNone;
  double slack = 0;  // of the top one's gain

  double penalty() const { return gain / splits; }
};

Index merge(std::vector<Block>& blocks, Index a, Index b) {
  Index top = kNone;
  Index* slot = &top;
  while (a != kNone && b != kNone) {
    if (blocks[a].penalty() < blocks[b].penalty()) std::swap(a, b);
    *slot = a;
    slot = &blocks[a].left;
    a = std::exchange(blocks[a].right, blocks[a].left);
  }
  *slot = a != kNone ? a : b;
  return top;
}

void sort_rising(Buffer<Keyed>& splits) {
  sort_by_magnitude(splits.data(), Buffer<Keyed>(splits.size()).data(),
                    splits.size());
}

}  // namespace

// From the leaves up, a split absorbs the blocks below it that would outlast
// it, since they must collapse when it does. Each block is absorbed at most
// once.
void set_penalties(Tree& tree, double unit) {
  std::vector<Node>& nodes = tree.nodes;
  // Splits are numbered from the last, and nodes are read only in order.
  std::vector<Block> blocks;
  reserve_large(blocks, tree.size() / 2);
  Buffer<Keyed> splits;
  splits.reserve(tree.size() / 2);
  std::vector<Index> heaps;  // of the branches that await their parent
  for (Index i = tree.size(); i-- > 0;) {
    Node& node = nodes[i];
    if (node.is_leaf()) {
      heaps.push_back(kNone);
      continue;
    }
    const Index left = heaps.back();
    heaps.pop_back();
    const auto number = static_cast<Index>(blocks.size());
    node.gain = node.loss - nodes[i + 1].loss - nodes[node.right].loss;
    Block& block = blocks.emplace_back();
    block.gain = node.gain;
    block.slack = node.slack;
    Index below = merge(blocks, left, std::exchange(heaps.back(), number));
    while (below != kNone && blocks[below].penalty() >= block.penalty()) {
      block.gain += blocks[below].gain;
      block.splits += blocks[below].splits;
      below = merge(blocks, blocks[below].left, blocks[below].right);
    }
    block.left = below;
    splits.push_back({block.gain > node.slack ? block.penalty() : 0, number});
  }

  sort_rising(splits);
  Buffer<double> penalties(splits.size());
  double shared = 0;
  double reach = 0;
  for (const Keyed& split : splits) {
    const double slack = blocks[split.id].slack / blocks[split.id].splits;
    if (split.key - slack > reach || (shared == 0 && split.key > 0)) {
      shared = split.key;
      reach = shared * (1 + 4e-12) + slack;
    }
    penalties[split.id] =
        std::max(std::numeric_limits<double>::min(), shared / unit);
  }
  auto penalty = penalties.rbegin();
  for (Node& node : nodes) {
    if (!node.is_leaf()) node.penalty = *penalty++;
    node.penalty = std::min(node.penalty, nodes[node.parent].penalty);
  }
}

std::vector<Index> prune(Tree& tree, double cp) {
  std::vector<Index> into(tree.size());
  Index kept = 0;
  Index deepest = kUnlimited;  // while inside a collapsed branch, its depth
  for (Index i = 0; i < tree.size(); ++i) {
    Node& node = tree.nodes[i];
    if (node.depth <= deepest) {
      deepest = kUnlimited;
      if (!node.is_leaf() && collapses(node.penalty, cp)) {
        deepest = node.depth;
        node.split = {};
        node.gain = node.penalty = 0;
        node.stop = Stop::kPruned;
      }
      if (kept < i) {
        tree.nodes[kept] = std::move(node);
        if (!tree.equations.empty())
          tree.equations[kept] = std::move(tree.equations[i]);
        std::copy_n(tree.shares_of(i), tree.classes, tree.shares_of(kept));
      }
      ++kept;
    }
    into[i] = kept - 1;
  }
  if (kept == tree.size()) return into;
  tree.nodes.resize(kept);
  if (!tree.equations.empty()) tree.equations.resize(kept);
  tree.shares.resize(std::size_t{kept} * tree.classes);
  tree.link();
  return into;
}

Path::Path(const Tree& tree, double cp) : first_tree_(tree.size(), kNone) {
  Buffer<Keyed> splits;
  splits.reserve(tree.size() / 2);
  for (Index i = 0; i < tree.size(); ++i) {
    if (!tree.nodes[i].is_leaf()) splits.push_back({tree.nodes[i].penalty, i});
  }
  sort_rising(splits);
  for (auto split = splits.rbegin();
       split != splits.rend() && !collapses(split->key, cp); ++split) {
    if (cps_.empty() || split->key < cps_.back()) cps_.push_back(split->key);
    first_tree_[split->id] = static_cast<Index>(cps_.size());
  }
  cps_.push_back(cp);
}

std::vector<double> Path::leaves(const Tree& tree) const {
  std::vector<double> leaves(size());
  leaves[0] = 1;
  for (Index i = 0; i < tree.size(); ++i) {
    if (first_tree_[i] != kNone) ++leaves[first_tree_[i]];
  }
  std::partial_sum(leaves.begin(), leaves.end(), leaves.begin());
  return leaves;
}

// Summed from the largest tree back, so that small losses keep their precision.
std::vector<double> Path::losses(const Tree& tree) const {
  std::vector<double> losses(size());
  for (Index i = 0; i < tree.size(); ++i) {
    const Node& node = tree.nodes[i];
    if (first_tree_[i] != kNone) {
      losses[first_tree_[i] - 1] +=
          node.loss - tree.nodes[i + 1].loss - tree.nodes[node.right].loss;
    } else if (i == 0 || first_tree_[node.parent] != kNone) {
      losses.back() += node.loss;
    }
  }
  std::partial_sum(losses.rbegin(), losses.rend(), losses.rbegin());
  return losses;
}

}  // namespace cartreg
