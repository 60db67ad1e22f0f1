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
      settings.leaf_model->fitter(tree, sample, sample.rows())->baseline();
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

}  // namespace

// The other columns keep their values, for equations, but are sorted as if they
// were constant.
std::optional<Split> best_split(const Sample& sample, const Settings& settings,
                                const Rows& rows, Index column, Bounds bounds,
                                const Workers& workers) {
  Table masked = sample.table();
  const std::vector<double> ones(masked.rows, 1);
  for (Index j = 0; j < masked.width(); ++j) {
    if (j != column) masked.columns[j].values = ones.data();
  }
  Settings stump = settings;
  stump.max_depth = 1;
  stump.min_split = 2;
  stump.self_sized = false;
  MemoryRows memory(sample, stump, rows);
  SplitSearch split_search;
  split_search.open_node = memory.root();
  split_search.open_node.bounds = bounds;
  split_search.open_node.sorted = std::make_shared<SortedColumns>(
      NodeRows{&masked, rows.data(), nullptr, nullptr,
               split_search.open_node.size()},
      0, workers);
  settings.splitter->examine(memory, &split_search, stump, workers);
  if (!split_search.choice) return std::nullopt;
  return split_search.choice->split;
}

std::array<Tree, 2> regrow(const Tree& tree, Index node, const Split& split,
                           const Sample& sample,
                           const std::array<Rows, 2>& sides, Request request,
                           Bounds bounds, const Workers& workers) {
  Settings& settings = request.settings;
  const double penalty = std::exchange(request.cp, 0);
  const double unit = penalty > 0 ? penalty_unit(sample, settings, workers) : 1;
  const Index elsewhere = (tree.size() - (tree.branch_end(node) - node)) / 2;
  const Index leaves = remaining(settings.max_leaves, elsewhere, 2);
  settings.max_depth =
      remaining(settings.max_depth, tree.nodes[node].depth + 1, 0);
  settings.max_leaves = remaining(leaves, 1, 1);

  double middle = 0;
  for (const Rows& rows : sides)
    middle += measure(sample, settings, rows, bounds, workers).node.value / 2;
  const int direction = sample.table().columns[split.column].direction;
  const auto with_side = [&](int k, auto&& use) {
    const Sample part = sample.of(sides[k]);
    settings.bounds = split.narrow(bounds, direction, middle, k == 0);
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

Tree graft(const Tree& tree, Index node, const Split& split,
           const std::array<Tree, 2>& branches) {
  const auto begin = tree.nodes.begin();
  Tree result{{begin, begin + node + 1}};
  result.nodes[node].split = split;
  for (const Tree& branch : branches) {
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
