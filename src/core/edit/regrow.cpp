#include "core/edit/regrow.h"

#include <algorithm>
#include <map>
#include <utility>

#include "core/edit/node_rows.h"
#include "core/search/greedy/grow.h"
#include "core/source/memory/memory_rows.h"
#include "core/tree/prune.h"

namespace cartreg {
namespace {

Index remaining(Index limit, Index used, Index least) {
  return limit == kUnlimited ? limit : std::max(limit, used + least) - used;
}

// What a tree on the whole sample measures its penalties by.
double penalty_unit(const Sample& sample, const Settings& settings,
                    const Workers& workers) {
  const SplitSearch root =
      measure(sample, settings, sample.rows(), {}, workers);
  const Tree tree{{root.node}, {}, sample.table().classes, root.shares};
  const double loss =
      settings.leaf_model->fitter(tree, sample, sample.rows(), workers)
          ->baseline();
  return loss > 0 ? loss : 1;
}

// How many of `leaves` each tree gets, if the best split in either is always
// made next.
std::array<Index, 2> share_leaves(const std::array<Tree, 2>& trees,
                                  Index leaves) {
  std::array<std::multimap<double, Index>, 2> next;  // by falling gain
  const auto offer = [&](int k, Index i) {
    const Node& node = trees[k].nodes[i];
    if (!node.is_leaf()) next[k].emplace(-node.gain, i);
  };
  const auto best = [&](int k) -> const Node& {
    return trees[k].nodes[next[k].begin()->second];
  };
  offer(0, 0);
  offer(1, 0);
  std::array<Index, 2> counts{1, 1};
  while (counts[0] + counts[1] < leaves &&
         !(next[0].empty() && next[1].empty())) {
    const bool right = next[0].empty() ||
                       (!next[1].empty() && best(1).gain - best(0).gain >
                                                best(0).slack + best(1).slack);
    const int k = right ? 1 : 0;
    const Index i = next[k].extract(next[k].begin()).mapped();
    offer(k, i + 1);
    offer(k, trees[k].nodes[i].right);
    ++counts[k];
  }
  return counts;
}

// The trees below the two children.
std::array<Tree, 2> grow_branches(const NodeSite& site,
                                  const PlacedSplit& placed, Request request,
                                  const Workers& workers) {
  const Tree& tree = site.tree;
  const Index node = site.node;
  const Sample& sample = site.sample;
  const Split& split = placed.split;
  Settings& settings = request.settings;
  const double penalty = std::exchange(request.cp, 0);
  const double unit = penalty > 0 ? penalty_unit(sample, settings, workers) : 1;
  const Index elsewhere = (tree.size() - (tree.branch_end(node) - node)) / 2;
  const Index leaves = remaining(settings.max_leaves, elsewhere, 2);
  settings.max_depth =
      remaining(settings.max_depth, tree.nodes[node].depth + 1, 0);
  settings.max_leaves = remaining(leaves, 1, 1);

  const double middle = site.bounds.clip(placed.values[0]) / 2 +
                        site.bounds.clip(placed.values[1]) / 2;
  const int direction = sample.table().columns[split.column].direction;
  const auto with_side = [&](int k, auto&& use) {
    const Sample part = sample.of(placed.sides[k]);
    settings.bounds = split.narrow(site.bounds, direction, middle, k == 0);
    MemoryStore store(part, settings, workers);
    return use(part, store);
  };

  std::array<Index, 2> counts{kUnlimited, kUnlimited};
  if (leaves != kUnlimited) {
    const auto greedy = [&](const Sample& part, RowStore& store) {
      return grow(*store.source(part.rows(), true, workers), settings, workers);
    };
    counts = share_leaves({with_side(0, greedy), with_side(1, greedy)}, leaves);
  }
  std::array<Tree, 2> branches;
  for (const int k : {0, 1}) {
    settings.max_leaves = counts[k];
    Fit grown = with_side(k, [&](const Sample& part, RowStore& store) {
      return fit(part, store, request, workers);
    });
    prune(grown.tree, penalty * (unit / grown.unit));
    branches[k] = std::move(grown.tree);
  }
  return branches;
}

}  // namespace

Tree regrow(const NodeSite& site, const PlacedSplit& placed, Request request,
            const Workers& workers) {
  const Tree& tree = site.tree;
  const Index node = site.node;
  const auto begin = tree.nodes.begin();
  Tree result{{begin, begin + node + 1}};
  result.nodes[node].split = placed.split;
  for (const Tree& branch :
       grow_branches(site, placed, std::move(request), workers)) {
    for (const Node& below : branch.nodes)
      result.nodes.emplace_back(below).depth += tree.nodes[node].depth + 1;
  }
  result.nodes.insert(result.nodes.end(), begin + tree.branch_end(node),
                      tree.nodes.end());
  result.link();
  for (Node& one : result.nodes) one.penalty = one.is_leaf() ? 0 : 1;
  return result;
}

}  // namespace cartreg
