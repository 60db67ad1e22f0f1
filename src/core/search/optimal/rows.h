// Sets of splits, and the rows that they leave to a child.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "core/search/greedy/sorted_search.h"

namespace cartreg::optimal {

inline constexpr Index kMissing = SortedColumns::kMissingRank;

// A category with more levels than this is not searched by subsets.
inline constexpr Index kMostLevels = 12;

// Where a row goes. An open row goes left under some splits of a set, and right
// under others.
enum Way : std::uint8_t { kLeft, kRight, kOpen };
inline constexpr std::array<Way, 2> kWays{kLeft, kRight};
inline Way opposite(Way way) { return way == kLeft ? kRight : kLeft; }

// A set of splits on one column, described by the ranks of its values. At first
// it holds them all: mirror images aside, the lowest rank always goes left.
struct SplitSet {
  Index column = 0;
  // In order: ranks below `low` go left, and those from `high` on go right.
  Index low = 1;
  Index high = kMissing;
  // By level: a bit for each rank that goes left, and right.
  std::array<std::uint16_t, 2> levels{1, 0};
  bool by_level = false;
  Way missing = kOpen;

  Way way(Index rank) const;

  // Keeps the splits that send an open rank this way.
  void send(Index rank, Way to);

  // Calls visit(run, way) for stretches of the column that go one way.
  template <class Visit>
  void each_stretch(Run sorted, Visit&& visit) const {
    for (const Entry* first = sorted.first; first != sorted.last;) {
      const Index top = last_alike(first->rank);
      const Entry* last = std::partition_point(
          first, sorted.last,
          [=](const Entry& entry) { return entry.rank <= top; });
      visit(Run{first, last}, way(first->rank));
      first = last;
    }
  }

 private:
  Index last_alike(Index rank) const;
};

// The rows of a node, with each column's order. A row that may or may not reach
// the node is a ghost: it counts towards the size limits, but has no weight.
class Subset {
 public:
  // All of `rows`, with responses taken about their mean. The levels of a
  // category with too many are ranked by mean, and then cut like numbers.
  Subset(const NodeRows& rows, const Summary& summary, const Workers& workers);

  // The rows that `splits` can send one way, the open ones as ghosts. Borrows
  // `parent`, and is for one thread only.
  Subset(const Subset& parent, const SplitSet& splits, Way way);

  Index size() const { return static_cast<Index>(cases_.size()); }
  Index width() const { return root_->rows_.table->width(); }
  double y(Index i) const { return cases_[i].y; }
  double weight(Index i) const { return cases_[i].weight; }
  bool is_category(Index j) const {
    return root_->rows_.table->columns[j].scale == Scale::kCategory;
  }

  // Missing values come last.
  Run column(Index j) const;

  SplitSet all_splits(Index j) const;

  // The weights of the rows with a value that go left and right.
  std::array<double, 2> observed_weights(const SplitSet& splits) const;

  // The split that a set without open rows stands for, in the form that the
  // greedy search would give it. That may be the set's mirror image.
  Split split(const SplitSet& splits, int digits) const;

  // Whether `split` sends left the rows that `splits` sends right.
  bool mirrors(const Split& split, const SplitSet& splits) const;

 private:
  struct Case {
    double y;
    double weight;
    Index origin;  // its position in the root
  };

  double x(Index j, const Entry& entry) const {
    return root_->rows_.x(j, cases_[entry.position].origin);
  }
  void rank_levels(Index j, double slack);

  const Subset* root_ = this;
  const Subset* parent_ = nullptr;
  NodeRows rows_{};                     // in the root only
  std::vector<std::uint8_t> by_level_;  // in the root only
  Buffer<Case> cases_;
  Buffer<Index> moved_;  // the parent's positions here, or kUnlimited
  mutable std::vector<Buffer<Entry>> columns_;  // a child's are made on demand
};

}  // namespace cartreg::optimal
