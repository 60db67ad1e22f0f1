#include "core/search/grow.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <mutex>
#include <utility>

#include "core/search/splitter.h"

namespace cartreg {
namespace {

// Collects nodes from any thread, in any order. A node's first position and its
// depth give its place in preorder.
class Assembly {
 public:
  // `nodes` are in preorder, and the first is the bud's own.
  void add(const Bud& bud, std::vector<Node> nodes) {
    const std::lock_guard<std::mutex> lock(mutex_);
    size_ += nodes.size();
    pieces_[{bud.begin, bud.depth}] = std::move(nodes);
  }

  Tree finish() {
    Tree tree;
    tree.nodes.reserve(size_);
    for (auto& piece : pieces_) {
      std::vector<Node> nodes = std::move(piece.second);
      std::move(nodes.begin(), nodes.end(), std::back_inserter(tree.nodes));
    }
    tree.link();
    return tree;
  }

 private:
  std::mutex mutex_;
  std::map<std::pair<Index, Index>, std::vector<Node>> pieces_;
  std::size_t size_ = 0;
};

// Settles one bud, and pushes its children onto `buds`, the left one last.
Node settle(Splitter& splitter, Bud bud, std::vector<Bud>& buds,
            const Workers& workers) {
  Examined examined = splitter.examine(bud, workers);
  if (examined.choice) {
    auto children = splitter.divide(bud, *examined.choice, workers);
    std::move(children.rbegin(), children.rend(), std::back_inserter(buds));
    examined.node.split = std::move(examined.choice->split);
  } else {
    workers.monitor().advance(bud.size());
  }
  return std::move(examined.node);
}

void sort_largest_first(std::vector<Bud>& buds) {
  std::sort(buds.begin(), buds.end(),
            [](const Bud& a, const Bud& b) { return a.size() > b.size(); });
}

// Near the root the threads share one node's columns, or take a node each. The
// many small subtrees below are then grown whole, one to a thread.
Tree grow_fully(Splitter& splitter, Bud root, const Workers& workers) {
  const std::size_t threads = workers.threads();
  const std::size_t most_in_small =
      threads == 1 ? root.size()
                   : std::max(root.size() / (8 * threads),
                              Workers::kWorthSharing / (splitter.width() + 1));
  Assembly assembly;
  std::vector<Bud> large;
  std::vector<Bud> small;
  const auto file = [&](Bud bud) {
    (bud.size() > most_in_small ? large : small).push_back(std::move(bud));
  };

  file(std::move(root));
  while (!large.empty()) {
    sort_largest_first(large);
    std::size_t rows = 0;
    for (const Bud& bud : large) rows += bud.size();
    const bool one_dominates = 3 * threads * large.front().size() > 4 * rows;
    std::vector<std::vector<Bud>> children(one_dominates ? 1 : large.size());
    workers.for_each(children.size(), [&](std::size_t i) {
      assembly.add(large[i],
                   {settle(splitter, large[i], children[i],
                           one_dominates ? workers : workers.alone())});
    });
    large.erase(large.begin(),
                large.begin() + static_cast<std::ptrdiff_t>(children.size()));
    for (std::vector<Bud>& pair : children) {
      for (Bud& bud : pair) file(std::move(bud));
    }
  }

  sort_largest_first(small);
  workers.for_each(small.size(), [&](std::size_t i) {
    std::vector<Node> nodes;
    std::vector<Bud> buds{small[i]};
    small[i].sorted.reset();
    while (!buds.empty()) {
      Bud bud = std::move(buds.back());
      buds.pop_back();
      nodes.push_back(settle(splitter, std::move(bud), buds, workers.alone()));
    }
    assembly.add(small[i], std::move(nodes));
  });
  return assembly.finish();
}

// Splits the leaf with the greatest gain, until there are `max_leaves`.
Tree grow_best_first(Splitter& splitter, Bud root, Index max_leaves,
                     const Workers& workers) {
  Assembly assembly;
  // By falling gain, then in preorder.
  std::map<std::pair<double, Index>, std::pair<Bud, Examined>> frontier;
  const auto examine = [&](Bud bud) {
    Examined examined = splitter.examine(bud, workers);
    assembly.add(bud, {examined.node});
    if (!examined.choice) return;
    const std::pair<double, Index> key{-examined.choice->gain, bud.begin};
    frontier.try_emplace(key, std::move(bud), std::move(examined));
  };

  const std::uint64_t rows = root.size();
  const std::uint64_t most = std::min<std::uint64_t>(max_leaves, rows);
  std::uint64_t leaves = 1;
  examine(std::move(root));
  for (; leaves < most && !frontier.empty(); ++leaves) {
    const auto top = frontier.begin();
    auto best = top;
    for (auto tie = top; tie != frontier.end();
         tie = frontier.upper_bound({tie->first.first, kUnlimited})) {
      const double slack =
          top->second.second.node.slack + tie->second.second.node.slack;
      if (tie->first.first > top->first.first + slack) break;
      if (tie->first.second < best->first.second) best = tie;
    }
    auto [bud, examined] = std::move(best->second);
    frontier.erase(best);
    examined.node.split = examined.choice->split;
    assembly.add(bud, {examined.node});
    for (Bud& child : splitter.divide(bud, *examined.choice, workers))
      examine(std::move(child));
    workers.monitor().advance(rows / most);
  }
  workers.monitor().advance(rows - (leaves - 1) * (rows / most));
  return assembly.finish();
}

Tree grow_from(Splitter splitter, Bud root, const Settings& settings,
               const Workers& workers) {
  return settings.max_leaves == kUnlimited
             ? grow_fully(splitter, std::move(root), workers)
             : grow_best_first(splitter, std::move(root), settings.max_leaves,
                               workers);
}

}  // namespace

Forester::Forester(const Sample& sample, const Settings& settings,
                   const Workers& workers)
    : sample_(sample), settings_(settings) {
  const auto n = static_cast<Index>(sample.rows().size());
  const Workers team =
      workers.for_values(std::size_t{n} * sample.table().width());
  if (suits_buckets(settings, sample.table(), n, 0)) {
    const Index most = settings.buckets > 0
                           ? std::min<Index>(settings.buckets, kMissingBucket)
                           : kMissingBucket;
    buckets_.emplace(sample, most, packs_, team);
  } else {
    sorted_.emplace(
        NodeRows{&sample.table(), sample.rows().data(), nullptr, nullptr, n}, 0,
        team);
  }
}

bool Forester::has_missing(Index column) const {
  if (buckets_) return buckets_->column(column).has_missing;
  const Run run =
      sorted_->column(column, 0, static_cast<Index>(sample_.rows().size()));
  return (run.last - 1)->rank == SortedColumns::kMissingRank;
}

Tree Forester::grow(const Rows& rows, const Workers& workers) const {
  Bud root{0, static_cast<Index>(rows.size()), 0, {}, nullptr};
  if (sorted_)
    root.sorted =
        std::make_shared<SortedColumns>(*sorted_, sample_.rows(), rows);
  return grow_from({sample_, settings_, rows, buckets_ ? &*buckets_ : nullptr,
                    subset_packs(packs_, sample_.rows(), rows)},
                   std::move(root), settings_, workers);
}

Tree Forester::grow_last(const Workers& workers) {
  Bud root{0, static_cast<Index>(sample_.rows().size()), 0, {}, nullptr};
  if (sorted_)
    root.sorted = std::make_shared<SortedColumns>(std::move(*sorted_));
  return grow_from({sample_, settings_, sample_.rows(),
                    buckets_ ? &*buckets_ : nullptr, std::move(packs_)},
                   std::move(root), settings_, workers);
}

}  // namespace cartreg
