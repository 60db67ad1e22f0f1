#include "core/search/greedy/grow.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <mutex>
#include <utility>

#include "core/search/greedy/sorted_search.h"
#include "core/search/splitter.h"

namespace cartreg {
namespace {

// Some nodes that follow each other in preorder.
struct Piece {
  std::vector<Node> nodes;
  std::vector<double> shares;
  Index settled = 0;  // rows in its leaves, not yet counted as progress

  Piece() = default;
  explicit Piece(const SplitSearch& split_search)
      : nodes{split_search.node}, shares(split_search.shares) {}
};

// Collects nodes from any thread, in any order. A node's first position and its
// depth give its place in preorder.
class Assembly {
 public:
  // The piece starts with the open node's own node.
  void add(const OpenNode& open_node, Piece piece) {
    const std::lock_guard<std::mutex> lock(mutex_);
    size_ += piece.nodes.size();
    pieces_[{open_node.begin, open_node.depth}] = std::move(piece);
  }

  Tree finish() {
    Tree tree;
    reserve_large(tree.nodes, size_);
    for (auto& entry : pieces_) {
      Piece piece = std::move(entry.second);
      std::move(piece.nodes.begin(), piece.nodes.end(),
                std::back_inserter(tree.nodes));
      tree.shares.insert(tree.shares.end(), piece.shares.begin(),
                         piece.shares.end());
    }
    tree.classes = static_cast<Index>(tree.shares.size() / tree.size());
    tree.link();
    return tree;
  }

 private:
  std::mutex mutex_;
  std::map<std::pair<Index, Index>, Piece> pieces_;
  std::size_t size_ = 0;
};

void sort_largest_first(std::vector<OpenNode>& open_nodes) {
  std::sort(
      open_nodes.begin(), open_nodes.end(),
      [](const OpenNode& a, const OpenNode& b) { return a.size() > b.size(); });
}

std::size_t count_rows(const std::vector<OpenNode>& open_nodes) {
  std::size_t rows = 0;
  for (const OpenNode& open_node : open_nodes) rows += open_node.size();
  return rows;
}

// Sets the children that the choice makes. Bounds hold a child without events
// at the rate that it is given.
void make_children(SplitSearch& split_search, const Table& table,
                   const LossFunction& loss) {
  const OpenNode& parent = split_search.open_node;
  const Choice& choice = *split_search.choice;
  std::array<double, 2> values = choice.values;
  for (double& value : values) {
    if (value == 0 && !loss.can_predict(value))
      value =
          parent.bounds.clip(kEventlessShare * split_search.node.free_value);
  }
  const int direction = table.columns[choice.split.column].direction;
  const double middle = (values[0] + values[1]) / 2;
  const std::array<Index, 3> ends{parent.begin, parent.begin + choice.left_rows,
                                  parent.end};
  for (const int k : {0, 1}) {
    const Bounds bounds =
        values[k] != choice.values[k]
            ? Bounds{values[k], values[k]}
            : choice.split.narrow(parent.bounds, direction, middle, k == 0);
    OpenNode& child = split_search.children[k];
    child.begin = ends[k];
    child.end = ends[k + 1];
    child.depth = parent.depth + 1;
    child.bounds = bounds;
    child.value = choice.values[k];
    child.memory = parent.memory;
    child.sorted = parent.sorted;
    child.compact = parent.compact;
    child.by_row = parent.by_row;
  }
}

// A split whose loss was deferred loses what its children do and what it
// gains, and more wherever a bound moves a value. Returns the rows
// of all the splits.
std::uint64_t add_up(Tree& tree, const LossFunction& loss) {
  std::uint64_t rows = 0;
  const auto held = [&](const Node& node) {
    return node.value == node.free_value
               ? 0
               : node.weight * loss.row_loss(node.free_value, node.value);
  };
  for (Index i = tree.size(); i-- > 0;) {
    Node& node = tree.nodes[i];
    if (!node.is_leaf()) rows += node.n;
    if (!std::isnan(node.loss)) continue;
    const Node& left = tree.nodes[i + 1];
    const Node& right = tree.nodes[node.right];
    node.loss =
        std::max(left.loss - held(left) + right.loss - held(right) + node.gain,
                 0.0) +
        held(node);
  }
  return rows;
}

// What a search knows that saves a tree some work.
struct Shortcuts {
  const RowMajorColumns* by_row = nullptr;
  // The tree will be pruned at no less than `cp`, which is a share of the
  // root's weight times `mean_loss`, or of the root's own loss if that is NaN.
  double cp = 0;
  double mean_loss = kNaN;
};

class Grower {
 public:
  Grower(RowSource& source, const Settings& settings, const Workers& workers,
         Shortcuts shortcuts = {})
      : source_(source),
        settings_(settings),
        workers_(workers),
        shortcuts_(shortcuts) {}

  Tree grow() {
    OpenNode root = source_.root();
    root.bounds = settings_.bounds;
    root.by_row = shortcuts_.by_row;
    if (settings_.max_leaves != kUnlimited) {
      grow_best_first(std::move(root));
    } else {
      grow_in_memory(grow_by_level(std::move(root)));
    }
    Tree tree = assembly_.finish();
    workers_.monitor().count_split(add_up(tree, *settings_.loss), elsewhere_);
    return tree;
  }

 private:
  RowSource& source_of(const OpenNode& open_node) const {
    return open_node.memory != nullptr ? *open_node.memory : source_;
  }

  // As many as a branch could have, up to what is safe to ask for unused.
  std::size_t most_nodes(const OpenNode& open_node) const {
    const Index levels =
        std::min<Index>(settings_.max_depth - open_node.depth, 17);
    return 2 * std::min<std::size_t>(open_node.size() / settings_.min_leaf + 1,
                                     std::size_t{1} << levels);
  }

  bool differ(const OpenNode& open_node) const {
    if (open_node.by_row != nullptr && open_node.memory != nullptr) {
      const NodeRows rows = open_node.memory->rows(open_node);
      if (open_node.by_row->differ(rows.row[0], rows.row[rows.n - 1]))
        return true;
    }
    return source_of(open_node).differ(open_node);
  }

  // No branch gains more than the loss of its top node, so one with less than
  // the penalty for a leaf is sure to collapse. The margin is for rounding.
  void prune_early(SplitSearch& split_search) {
    Node& node = split_search.node;
    if (node.depth == 0) {
      const double mean = shortcuts_.mean_loss;
      leaf_penalty_ = 0.999 * shortcuts_.cp *
                      (std::isnan(mean) ? node.loss : mean * node.weight);
    }
    if (split_search.choice && node.loss + node.slack < leaf_penalty_) {
      split_search.choice.reset();
      node.stop = Stop::kPruned;
    }
  }

  void examine(Batch nodes, const Workers& workers) {
    const OpenNode& first = nodes[0].open_node;
    const std::size_t values =
        std::size_t{first.size()} * source_.table().width();
    if (values > 1000) workers.monitor().check();
    settings_.splitter->examine(
        source_of(first), nodes, settings_,
        nodes.size() == 1 ? workers.for_values(values) : workers);
    std::vector<SplitSearch*> unmeasured;
    for (SplitSearch* split_search : nodes) {
      prune_early(*split_search);
      if (std::isnan(split_search->node.loss) &&
          (!split_search->choice || settings_.max_leaves != kUnlimited))
        unmeasured.push_back(split_search);
      Stop& stop = split_search->node.stop;
      if (split_search->choice ||
          (stop != Stop::kNone && stop != Stop::kRefused))
        continue;
      stop = differ(split_search->open_node) ? Stop::kRefused : Stop::kAlike;
    }
    if (!unmeasured.empty())
      source_of(first).sum_losses(unmeasured, *settings_.loss, workers);
  }

  void divide(Batch nodes, const Workers& workers) {
    for (SplitSearch* split_search : nodes)
      make_children(*split_search, source_.table(), *settings_.loss);
    source_of(nodes[0].open_node).divide(nodes, workers);
    for (SplitSearch* split_search : nodes) {
      split_search->node.split = std::move(split_search->choice->split);
      split_search->node.gain = split_search->choice->gain;
      if (split_search->open_node.memory == nullptr)
        elsewhere_ += split_search->open_node.size();
    }
  }

  // Adds one open node to `piece`, and its children to `open_nodes`, the left
  // one last.
  void settle(OpenNode open_node, Piece& piece,
              std::vector<OpenNode>& open_nodes, const Workers& workers) {
    SplitSearch split_search;
    split_search.open_node = std::move(open_node);
    examine(&split_search, workers);
    if (split_search.choice) {
      divide(&split_search, workers);
      std::move(split_search.children.rbegin(), split_search.children.rend(),
                std::back_inserter(open_nodes));
    } else {
      piece.settled += split_search.node.n;
    }
    // Threads would queue for the monitor at every tiny leaf.
    if (piece.settled >= 1024 || open_nodes.empty())
      workers.monitor().advance(std::exchange(piece.settled, 0));
    piece.nodes.push_back(std::move(split_search.node));
    piece.shares.insert(piece.shares.end(), split_search.shares.begin(),
                        split_search.shares.end());
  }

  // Examines some open nodes: together, as far as their rows are elsewhere.
  std::vector<SplitSearch> examine_all(std::vector<OpenNode> open_nodes) {
    std::vector<SplitSearch> split_searches(open_nodes.size());
    std::vector<SplitSearch*> elsewhere;
    for (std::size_t i = 0; i < open_nodes.size(); ++i) {
      split_searches[i].open_node = std::move(open_nodes[i]);
      if (split_searches[i].open_node.memory != nullptr) {
        examine(&split_searches[i], workers_);
      } else {
        elsewhere.push_back(&split_searches[i]);
      }
      if (elsewhere.size() == source_.batch_size())
        examine(std::exchange(elsewhere, {}), workers_);
    }
    if (!elsewhere.empty()) examine(elsewhere, workers_);
    return split_searches;
  }

  // Grows the nodes whose rows are elsewhere, and returns those in memory.
  std::vector<OpenNode> grow_by_level(OpenNode root) {
    std::vector<OpenNode> level;
    std::vector<OpenNode> in_memory;
    const auto file = [&](OpenNode& open_node) {
      (open_node.memory != nullptr ? in_memory : level)
          .push_back(std::move(open_node));
    };
    file(root);
    while (!level.empty()) {
      std::vector<SplitSearch> split_searches =
          examine_all(std::exchange(level, {}));
      std::vector<SplitSearch*> parents;
      for (SplitSearch& split_search : split_searches) {
        if (split_search.choice) parents.push_back(&split_search);
        workers_.monitor().advance(split_search.choice ? 0
                                                       : split_search.node.n);
      }
      if (!parents.empty()) divide(parents, workers_);
      for (const SplitSearch& split_search : split_searches)
        assembly_.add(split_search.open_node, Piece(split_search));
      for (SplitSearch* parent : parents) {
        for (OpenNode& child : parent->children) file(child);
      }
    }
    return in_memory;
  }

  // Near the root the threads share one node's columns, or take a node each.
  // The many small subtrees below are then grown whole, one to a thread.
  void grow_in_memory(std::vector<OpenNode> open_nodes) {
    const std::size_t threads = workers_.threads();
    const std::size_t all = count_rows(open_nodes);
    const std::size_t most_in_small =
        threads == 1
            ? all
            : std::max(all / (8 * threads),
                       Workers::kWorthSharing / (source_.table().width() + 1));
    std::vector<OpenNode> large;
    std::vector<OpenNode> small;
    const auto file = [&](std::vector<OpenNode>& some) {
      for (OpenNode& open_node : some)
        (open_node.size() > most_in_small ? large : small)
            .push_back(std::move(open_node));
    };

    file(open_nodes);
    while (!large.empty()) {
      sort_largest_first(large);
      const bool one_dominates =
          3 * threads * large.front().size() > 4 * count_rows(large);
      std::vector<std::vector<OpenNode>> children(one_dominates ? 1
                                                                : large.size());
      workers_.for_nodes(children.size(),
                         [&](std::size_t i, const Workers& team) {
                           Piece piece;
                           settle(large[i], piece, children[i], team);
                           assembly_.add(large[i], std::move(piece));
                         });
      large.erase(large.begin(),
                  large.begin() + static_cast<std::ptrdiff_t>(children.size()));
      for (std::vector<OpenNode>& pair : children) file(pair);
    }

    sort_largest_first(small);
    workers_.for_each(small.size(), [&](std::size_t i) {
      Piece piece;
      reserve_large(piece.nodes, most_nodes(small[i]));
      std::vector<OpenNode> stack{small[i]};
      small[i].sorted.reset();
      small[i].compact.reset();
      while (!stack.empty()) {
        OpenNode open_node = std::move(stack.back());
        stack.pop_back();
        settle(std::move(open_node), piece, stack, workers_.alone());
      }
      assembly_.add(small[i], std::move(piece));
    });
  }

  // Splits the leaf with the greatest gain, until there are `max_leaves`.
  void grow_best_first(OpenNode root) {
    // By falling gain, then in preorder.
    std::map<std::pair<double, Index>, SplitSearch> frontier;
    const auto consider = [&](std::vector<OpenNode> open_nodes) {
      for (SplitSearch& split_search : examine_all(std::move(open_nodes))) {
        Piece leaf(split_search);
        if (split_search.choice) leaf.nodes[0].stop = Stop::kMaxLeaves;
        assembly_.add(split_search.open_node, std::move(leaf));
        if (!split_search.choice) continue;
        const std::pair<double, Index> key{-split_search.choice->gain,
                                           split_search.open_node.begin};
        frontier.emplace(key, std::move(split_search));
      }
    };

    const std::uint64_t rows = root.size();
    const std::uint64_t most =
        std::min<std::uint64_t>(settings_.max_leaves, rows);
    std::uint64_t leaves = 1;
    consider({std::move(root)});
    for (; leaves < most && !frontier.empty(); ++leaves) {
      const auto top = frontier.begin();
      auto best = top;
      for (auto tie = top; tie != frontier.end();
           tie = frontier.upper_bound({tie->first.first, kUnlimited})) {
        const double slack = top->second.node.slack + tie->second.node.slack;
        if (tie->first.first > top->first.first + slack) break;
        if (tie->first.second < best->first.second) best = tie;
      }
      SplitSearch split_search = std::move(frontier.extract(best).mapped());
      divide(&split_search, workers_);
      assembly_.add(split_search.open_node, Piece(split_search));
      consider({split_search.children.begin(), split_search.children.end()});
      workers_.monitor().advance(rows / most);
    }
    workers_.monitor().advance(rows - (leaves - 1) * (rows / most));
  }

  RowSource& source_;
  const Settings& settings_;
  const Workers& workers_;
  Shortcuts shortcuts_;
  double leaf_penalty_ = 0;
  Assembly assembly_;
  std::uint64_t elsewhere_ = 0;  // rows of the nodes split outside memory
};

class GreedySearch final : public Search {
 public:
  explicit GreedySearch(const SearchInput& input) : input_(input) {}

  Grown grow(const Workers& workers) override {
    const auto source =
        input_.store.source(input_.sample.rows(), input_.folds == 0, workers);
    Shortcuts shortcuts;
    if (input_.cp == 0 && RowMajorColumns::pays(input_.sample, input_.settings))
      shortcuts.by_row = &by_row_.emplace(input_.sample.table(), workers);
    // Best first, a branch that is pruned later still uses up leaves.
    if (input_.settings.max_leaves == kUnlimited) shortcuts.cp = input_.cp;
    Grown grown{Grower(*source, input_.settings, workers, shortcuts).grow()};
    const Node& root = grown.tree.nodes[0];
    for_folds_ = {shortcuts.by_row, shortcuts.cp, root.loss / root.weight};
    if (input_.folds == 0) by_row_.reset();
    grown.by_leaf = source->take_rows();
    return grown;
  }

  Tree grow_fold(const Rows& rows, const Workers& workers) override {
    const auto source = input_.store.source(rows, false, workers);
    return Grower(*source, input_.settings, workers, for_folds_).grow();
  }

 private:
  SearchInput input_;
  std::optional<RowMajorColumns> by_row_;
  Shortcuts for_folds_;
};

}  // namespace

std::unique_ptr<Search> greedy_search(const SearchInput& input,
                                      const Workers& /*workers*/) {
  return std::make_unique<GreedySearch>(input);
}

Tree grow(RowSource& source, const Settings& settings, const Workers& workers) {
  return Grower(source, settings, workers).grow();
}

}  // namespace cartreg
