#include "core/search/greedy/grow.h"

#include <algorithm>
#include <iterator>
#include <map>
#include <mutex>
#include <utility>

#include "core/search/criterion.h"
#include "core/source/memory/memory_rows.h"

namespace cartreg {
namespace {

// Some nodes that follow each other in preorder.
struct Piece {
  std::vector<Node> nodes;
  std::vector<double> shares;
  Index settled = 0;  // rows in its leaves, not yet counted as progress

  Piece() = default;
  explicit Piece(const Inquiry& inquiry)
      : nodes{inquiry.node}, shares(inquiry.shares) {}
};

// Collects nodes from any thread, in any order. A node's first position and its
// depth give its place in preorder.
class Assembly {
 public:
  // The piece starts with the bud's own node.
  void add(const Bud& bud, Piece piece) {
    const std::lock_guard<std::mutex> lock(mutex_);
    size_ += piece.nodes.size();
    pieces_[{bud.begin, bud.depth}] = std::move(piece);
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

void sort_largest_first(std::vector<Bud>& buds) {
  std::sort(buds.begin(), buds.end(),
            [](const Bud& a, const Bud& b) { return a.size() > b.size(); });
}

std::size_t count_rows(const std::vector<Bud>& buds) {
  std::size_t rows = 0;
  for (const Bud& bud : buds) rows += bud.size();
  return rows;
}

// Sets the children that the choice makes.
void sprout(Inquiry& inquiry, const Table& table) {
  const Bud& bud = inquiry.bud;
  const Choice& choice = *inquiry.choice;
  const int direction = table.columns[choice.split.column].direction;
  const double middle = (choice.values[0] + choice.values[1]) / 2;
  const std::array<Index, 3> ends{bud.begin, bud.begin + choice.left_rows,
                                  bud.end};
  for (const int k : {0, 1}) {
    inquiry.children[k] = {
        ends[k],
        ends[k + 1],
        bud.depth + 1,
        choice.split.narrow(bud.bounds, direction, middle, k == 0),
        choice.values[k],
        bud.memory,
        bud.sorted,
        bud.compact};
  }
}

// A split whose loss was deferred loses what its children do and what it
// gains, and more wherever a monotone bound moves a value. Returns the rows
// of all the splits.
std::uint64_t add_up(Tree& tree, const Criterion& criterion) {
  std::uint64_t rows = 0;
  const auto held = [&](const Node& node) {
    return node.value == node.free_value
               ? 0
               : node.weight * criterion.row_loss(node.free_value, node.value);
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

class Grower {
 public:
  Grower(RowSource& source, const Settings& settings, const Workers& workers)
      : source_(source), settings_(settings), workers_(workers) {}

  Tree grow() {
    Bud root = source_.root();
    root.bounds = settings_.bounds;
    if (settings_.max_leaves != kUnlimited) {
      grow_best_first(std::move(root));
    } else {
      grow_in_memory(grow_by_level(std::move(root)));
    }
    Tree tree = assembly_.finish();
    workers_.monitor().count_split(add_up(tree, *settings_.criterion),
                                   elsewhere_);
    return tree;
  }

 private:
  RowSource& source_of(const Bud& bud) const {
    return bud.memory != nullptr ? *bud.memory : source_;
  }

  // As many as a branch could have, up to what is safe to ask for unused.
  std::size_t most_nodes(const Bud& bud) const {
    const Index levels = std::min<Index>(settings_.max_depth - bud.depth, 17);
    return 2 * std::min<std::size_t>(bud.size() / settings_.min_leaf + 1,
                                     std::size_t{1} << levels);
  }

  void examine(Batch nodes, const Workers& workers) const {
    const Bud& first = nodes[0].bud;
    const std::size_t values =
        std::size_t{first.size()} * source_.table().width();
    if (values > 1000) workers.monitor().check();
    settings_.criterion->examine(
        source_of(first), nodes, settings_,
        nodes.size() == 1 ? workers.for_values(values) : workers);
    std::vector<Inquiry*> unmeasured;
    for (Inquiry* inquiry : nodes) {
      if (std::isnan(inquiry->node.loss) &&
          (!inquiry->choice || settings_.max_leaves != kUnlimited))
        unmeasured.push_back(inquiry);
      Stop& stop = inquiry->node.stop;
      if (inquiry->choice || (stop != Stop::kNone && stop != Stop::kRefused))
        continue;
      stop =
          source_of(first).differ(inquiry->bud) ? Stop::kRefused : Stop::kAlike;
    }
    if (!unmeasured.empty())
      source_of(first).sum_losses(unmeasured, *settings_.criterion, workers);
  }

  void divide(Batch nodes, const Workers& workers) {
    for (Inquiry* inquiry : nodes) sprout(*inquiry, source_.table());
    source_of(nodes[0].bud).divide(nodes, workers);
    for (Inquiry* inquiry : nodes) {
      inquiry->node.split = std::move(inquiry->choice->split);
      inquiry->node.gain = inquiry->choice->gain;
      if (inquiry->bud.memory == nullptr) elsewhere_ += inquiry->bud.size();
    }
  }

  // Adds one bud to `piece`, and its children to `buds`, the left one last.
  void settle(Bud bud, Piece& piece, std::vector<Bud>& buds,
              const Workers& workers) {
    Inquiry inquiry;
    inquiry.bud = std::move(bud);
    examine(&inquiry, workers);
    if (inquiry.choice) {
      divide(&inquiry, workers);
      std::move(inquiry.children.rbegin(), inquiry.children.rend(),
                std::back_inserter(buds));
    } else {
      piece.settled += inquiry.node.n;
    }
    // Threads would queue for the monitor at every tiny leaf.
    if (piece.settled >= 1024 || buds.empty())
      workers.monitor().advance(std::exchange(piece.settled, 0));
    piece.nodes.push_back(std::move(inquiry.node));
    piece.shares.insert(piece.shares.end(), inquiry.shares.begin(),
                        inquiry.shares.end());
  }

  // Examines some buds: together, as far as their rows are elsewhere.
  std::vector<Inquiry> examine_all(std::vector<Bud> buds) const {
    std::vector<Inquiry> inquiries(buds.size());
    std::vector<Inquiry*> elsewhere;
    for (std::size_t i = 0; i < buds.size(); ++i) {
      inquiries[i].bud = std::move(buds[i]);
      if (inquiries[i].bud.memory != nullptr) {
        examine(&inquiries[i], workers_);
      } else {
        elsewhere.push_back(&inquiries[i]);
      }
      if (elsewhere.size() == source_.batch_size())
        examine(std::exchange(elsewhere, {}), workers_);
    }
    if (!elsewhere.empty()) examine(elsewhere, workers_);
    return inquiries;
  }

  // Grows the nodes whose rows are elsewhere, and returns those in memory.
  std::vector<Bud> grow_by_level(Bud root) {
    std::vector<Bud> level;
    std::vector<Bud> in_memory;
    const auto file = [&](Bud& bud) {
      (bud.memory != nullptr ? in_memory : level).push_back(std::move(bud));
    };
    file(root);
    while (!level.empty()) {
      std::vector<Inquiry> inquiries = examine_all(std::exchange(level, {}));
      std::vector<Inquiry*> parents;
      for (Inquiry& inquiry : inquiries) {
        if (inquiry.choice) parents.push_back(&inquiry);
        workers_.monitor().advance(inquiry.choice ? 0 : inquiry.node.n);
      }
      if (!parents.empty()) divide(parents, workers_);
      for (const Inquiry& inquiry : inquiries)
        assembly_.add(inquiry.bud, Piece(inquiry));
      for (Inquiry* parent : parents) {
        for (Bud& child : parent->children) file(child);
      }
    }
    return in_memory;
  }

  // Near the root the threads share one node's columns, or take a node each.
  // The many small subtrees below are then grown whole, one to a thread.
  void grow_in_memory(std::vector<Bud> buds) {
    const std::size_t threads = workers_.threads();
    const std::size_t all = count_rows(buds);
    const std::size_t most_in_small =
        threads == 1
            ? all
            : std::max(all / (8 * threads),
                       Workers::kWorthSharing / (source_.table().width() + 1));
    std::vector<Bud> large;
    std::vector<Bud> small;
    const auto file = [&](std::vector<Bud>& some) {
      for (Bud& bud : some)
        (bud.size() > most_in_small ? large : small).push_back(std::move(bud));
    };

    file(buds);
    while (!large.empty()) {
      sort_largest_first(large);
      const bool one_dominates =
          3 * threads * large.front().size() > 4 * count_rows(large);
      std::vector<std::vector<Bud>> children(one_dominates ? 1 : large.size());
      workers_.for_nodes(children.size(),
                         [&](std::size_t i, const Workers& team) {
                           Piece piece;
                           settle(large[i], piece, children[i], team);
                           assembly_.add(large[i], std::move(piece));
                         });
      large.erase(large.begin(),
                  large.begin() + static_cast<std::ptrdiff_t>(children.size()));
      for (std::vector<Bud>& pair : children) file(pair);
    }

    sort_largest_first(small);
    workers_.for_each(small.size(), [&](std::size_t i) {
      Piece piece;
      reserve_large(piece.nodes, most_nodes(small[i]));
      std::vector<Bud> stack{small[i]};
      small[i].sorted.reset();
      small[i].compact.reset();
      while (!stack.empty()) {
        Bud bud = std::move(stack.back());
        stack.pop_back();
        settle(std::move(bud), piece, stack, workers_.alone());
      }
      assembly_.add(small[i], std::move(piece));
    });
  }

  // Splits the leaf with the greatest gain, until there are `max_leaves`.
  void grow_best_first(Bud root) {
    // By falling gain, then in preorder.
    std::map<std::pair<double, Index>, Inquiry> frontier;
    const auto consider = [&](std::vector<Bud> buds) {
      for (Inquiry& inquiry : examine_all(std::move(buds))) {
        Piece leaf(inquiry);
        if (inquiry.choice) leaf.nodes[0].stop = Stop::kMaxLeaves;
        assembly_.add(inquiry.bud, std::move(leaf));
        if (!inquiry.choice) continue;
        const std::pair<double, Index> key{-inquiry.choice->gain,
                                           inquiry.bud.begin};
        frontier.emplace(key, std::move(inquiry));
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
      Inquiry inquiry = std::move(frontier.extract(best).mapped());
      divide(&inquiry, workers_);
      assembly_.add(inquiry.bud, Piece(inquiry));
      consider({inquiry.children.begin(), inquiry.children.end()});
      workers_.monitor().advance(rows / most);
    }
    workers_.monitor().advance(rows - (leaves - 1) * (rows / most));
  }

  RowSource& source_;
  const Settings& settings_;
  const Workers& workers_;
  Assembly assembly_;
  std::uint64_t elsewhere_ = 0;  // rows of the nodes split outside memory
};

}  // namespace

Tree grow(RowSource& source, const Settings& settings, const Workers& workers) {
  return Grower(source, settings, workers).grow();
}

}  // namespace cartreg
