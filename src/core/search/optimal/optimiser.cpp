#include "core/search/optimal/optimiser.h"

#include <algorithm>
#include <atomic>
#include <stdexcept>
#include <utility>
#include <vector>

#include "core/loss/squared.h"
#include "core/search/greedy/grow.h"
#include "core/search/optimal/search.h"

namespace cartreg {
namespace {

using optimal::kLeft;
using optimal::kRight;
using optimal::now;

// A subtree in preorder, with depths from its own root.
using Nodes = std::vector<Node>;
using Below = std::array<std::optional<Split>, 2>;

// The time at which this share of what is left until `deadline` is gone.
double after_share(double share, double deadline) {
  const double start = now();
  return start + share * (deadline - start);
}

double loss_of(const Nodes& nodes) {
  double loss = 0;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const bool leaf =
        i + 1 == nodes.size() || nodes[i + 1].depth <= nodes[i].depth;
    if (leaf) loss += nodes[i].loss;
  }
  return loss;
}

// A tree's loss gathers the rounding of a gain at each level.
double slack_of(const Nodes& nodes) { return 4 * nodes[0].slack; }

bool is_perfect(const Nodes& nodes) {
  return nodes.size() == 1 || loss_of(nodes) <= slack_of(nodes);
}

void keep_better(Nodes& best, Nodes other) {
  if (loss_of(other) < loss_of(best) - slack_of(best)) best = std::move(other);
}

bool has_many_levels(const Table& table, const Rows& rows) {
  for (const Column& column : table.columns) {
    if (column.scale != Scale::kCategory) continue;
    std::vector<bool> seen(std::size_t{column.levels} + 1);
    for (const Index row : rows) {
      const double code = column.values[row];
      if (!std::isnan(code)) seen[static_cast<std::size_t>(code)] = true;
    }
    if (std::count(seen.begin(), seen.end(), true) > optimal::kMostLevels)
      return true;
  }
  return false;
}

// Builds one tree. The search names the upper splits only. Each subtree below
// them is then found afresh, which settles its ties by the same rules as the
// root's, and improves it if the search was cut short.
class Builder {
 public:
  Builder(const Sample& sample, const Settings& settings, RowStore& store,
          const Workers& workers, double deadline)
      : sample_(sample),
        settings_(settings),
        store_(store),
        workers_(workers),
        deadline_(deadline),
        progress_(workers.monitor(), deadline) {}

  Grown build(const Rows& rows) {
    const Index depth = settings_.max_depth;
    Grown result;
    result.tree.nodes = best(rows, depth, deadline_);
    result.tree.link();
    progress_.reach(1);
    // Ranking the levels by mean is exact for one split of any size.
    const bool exhaustive = depth == 0 ||
                            (depth == 1 && settings_.min_leaf == 1) ||
                            !has_many_levels(sample_.table(), rows);
    const Nodes& nodes = result.tree.nodes;
    result.timed_out = timed_out_;
    result.proven = loss_of(nodes) <= slack_of(nodes) ||
                    !settings_.may_split(nodes[0].n, 0) ||
                    (exhaustive && !timed_out_);
    return result;
  }

 private:
  Nodes greedy(const Rows& rows, Index depth) const {
    Nodes nodes;
    Tree tree =
        grow(*store_.source(rows, false, workers_), settings_, workers_);
    for (Node& node : tree.nodes) {
      if (node.depth == depth) {
        node.split = {};
        node.gain = 0;
        if (node.stop != Stop::kOneRow && node.stop != Stop::kConstant)
          node.stop = Stop::kMaxDepth;
      }
      if (node.depth <= depth) nodes.push_back(std::move(node));
    }
    return nodes;
  }

  Nodes best(const Rows& rows, Index depth, double deadline) {
    Nodes nodes = greedy(rows, depth);
    if (depth < 2 || is_perfect(nodes)) return nodes;
    if (depth == 3) start_well(nodes, rows, deadline);
    const bool whole = depth == settings_.max_depth;
    if (is_perfect(nodes)) return nodes;
    if (now() >= deadline) {
      timed_out_ |= whole;
      return nodes;
    }

    const Cases cases(sample_, rows);
    const optimal::Found found = optimal::search(
        {cases.all(), settings_, depth, loss_of(nodes), slack_of(nodes),
         after_share(depth == 3 ? 0.95 : 1, deadline), whole},
        progress_, workers_);
    timed_out_ |= whole && !found.finished;
    if (found.root) {
      Nodes joined =
          join(nodes[0], *found.root, found.below, rows, depth, deadline);
      if (loss_of(joined) < loss_of(nodes)) nodes = std::move(joined);
    }
    return nodes;
  }

  // A search of depth 2 is cheap beside one of depth 3. So try the best
  // subtrees under the greedy root, and under the root that is best at depth 2.
  void start_well(Nodes& nodes, const Rows& rows, double deadline) {
    if (now() >= deadline) return;
    const Node root = nodes[0];
    keep_better(
        nodes, join(root, root.split, {}, rows, 3, after_share(0.5, deadline)));
    if (is_perfect(nodes) || now() >= deadline) return;
    const Split other = best(rows, 2, after_share(0.3, deadline))[0].split;
    if (divide(rows, other) == divide(rows, root.split)) return;
    keep_better(nodes,
                join(root, other, {}, rows, 3, after_share(0.5, deadline)));
  }

  std::array<Rows, 2> divide(const Rows& rows, const Split& split) const {
    const double* x = sample_.table().columns[split.column].values;
    std::array<Rows, 2> parts;
    for (const Index row : rows) {
      parts[split.goes_left(x[row]) ? kLeft : kRight].push_back(row);
    }
    return parts;
  }

  // `root` with this split, over the best subtrees that there is time to find.
  // `below` may suggest their first splits.
  Nodes join(const Node& root, const Split& split, const Below& below,
             const Rows& rows, Index depth, double deadline) {
    Nodes nodes{root};
    nodes[0].split = split;
    const std::array<Rows, 2> parts = divide(rows, split);
    for (const optimal::Way way : optimal::kWays) {
      const double share = way == kLeft ? 0.5 : 1;
      Nodes child = best(parts[way], depth - 1, after_share(share, deadline));
      if (const std::optional<Split>& first = below[way]) {
        keep_better(
            child, join(child[0], *first, {}, parts[way], depth - 1, deadline));
      }
      for (Node& node : child) {
        ++node.depth;
        nodes.push_back(std::move(node));
      }
    }
    return nodes;
  }

  const Sample& sample_;
  const Settings& settings_;
  RowStore& store_;
  const Workers& workers_;
  double deadline_;
  optimal::Progress progress_;
  bool timed_out_ = false;
};

class OptimalSearch final : public Search {
 public:
  OptimalSearch(const SearchInput& input, double seconds,
                const Workers& workers)
      : input_(input), deadline_(now() + seconds), threads_(workers.threads()) {
    if (input.settings.max_depth > 3 || !(seconds >= 0))
      throw std::invalid_argument("These settings allow no optimal search.");
    workers.monitor().expect(optimal::Progress::kUnits *
                             (std::uint64_t{input.folds} + 1));
  }

  // It may take half the time if there are folds.
  Grown grow(const Workers& workers) override {
    return build(input_.sample.rows(), input_.folds > 0 ? 0.5 : 1, workers);
  }

  // Each gets an even share of the time left. Folds are taken to run as many
  // at a time as there are threads.
  Tree grow_fold(const Rows& rows, const Workers& workers) override {
    // A fold may be grown a second time.
    const Index rounds = (input_.folds - 1) / threads_ + 1;
    const Index rounds_left =
        rounds - std::min<Index>(folds_begun_++ / threads_, rounds - 1);
    return build(rows, 1.0 / rounds_left, workers).tree;
  }

 private:
  Grown build(const Rows& rows, double share, const Workers& workers) const {
    return Builder(input_.sample, input_.settings, input_.store, workers,
                   after_share(share, deadline_))
        .build(rows);
  }

  SearchInput input_;
  double deadline_;
  unsigned threads_;
  std::atomic<Index> folds_begun_{0};
};

}  // namespace

SearchFactory optimal_search(double seconds) {
  return [=](const SearchInput& input, const Workers& workers) {
    return std::make_unique<OptimalSearch>(input, seconds, workers);
  };
}

}  // namespace cartreg
