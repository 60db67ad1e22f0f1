#include "core/search/greedy/legal_sets.h"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace cartreg {
namespace {

constexpr Index kMostCells = 256;
// The grain of the sums. It is no round number, so that round data does not
// fall half way between two steps.
constexpr double kSteps = 759250124.994;

// A set is its last level, and the place in a list of links of the set before.
struct Link {
  Index level = kUnlimited;
  Index before = 0;
};

struct LevelSet {
  Index n = 0;
  double weight = 0;
  // W and S as whole numbers, so that the order of the rows decides no tie.
  double x = 0;
  double y = 0;
  Index cell = 0;  // the same for sets of the same size
  Link link = {};
  Index place = 0;  // of that link
};

// Keeps the sets on the upper convex hull of their cell. The first `known` are
// from an earlier call, and the others are often in order too.
void keep_hulls(std::vector<LevelSet>& sets, std::ptrdiff_t known) {
  const auto precedes = [](const LevelSet& a, const LevelSet& b) {
    return std::tie(a.cell, a.x, b.y, a.link.level, a.link.before) <
           std::tie(b.cell, b.x, a.y, b.link.level, b.link.before);
  };
  const auto added = sets.begin() + known;
  if (!std::is_sorted(added, sets.end(), precedes))
    std::sort(added, sets.end(), precedes);
  std::inplace_merge(sets.begin(), added, sets.end(), precedes);
  std::size_t kept = 0;
  for (const LevelSet& set : sets) {
    const auto shares_cell = [&](std::size_t back) {
      return kept >= back && sets[kept - back].cell == set.cell;
    };
    if (shares_cell(1) && sets[kept - 1].x == set.x) continue;
    for (; shares_cell(2); --kept) {
      const LevelSet& a = sets[kept - 2];
      const LevelSet& b = sets[kept - 1];
      if ((b.y - a.y) * (set.x - a.x) > (set.y - a.y) * (b.x - a.x)) break;
    }
    sets[kept++] = set;
  }
  sets.resize(kept);
}

class SetSearch {
 public:
  SetSearch(const std::vector<LevelSize>& levels, const Settings& settings)
      : levels_(levels), settings_(settings) {
    for (const LevelSize& level : levels) {
      n_ += level.n;
      weight_ += level.weight;
      mean_ += level.weight * level.key;
    }
    mean_ /= weight_;
    for (const LevelSize& level : levels)
      spread_ += level.weight * std::abs(level.key - mean_);
    const bool by_weight = settings.min_weight > 0;
    row_cells_ = std::min(settings.min_leaf, by_weight ? 32 : kMostCells);
    weight_cells_ = by_weight ? std::min(1024 / row_cells_, kMostCells) : 0;
  }

  // Fills a child from the highest keys if `sign` is 1, or else the lowest.
  void run(int sign, Monitor& monitor,
           FunctionRef<void(const std::vector<Index>&)> visit) const {
    if (!(spread_ > 0)) return;
    std::vector<Link> links(1);
    std::vector<LevelSet> small(1);
    std::vector<LevelSet> legal;
    const auto count = static_cast<Index>(levels_.size());
    for (Index k = 0; k < count; ++k) {
      const Index level = sign > 0 ? count - 1 - k : k;
      const LevelSet alone = set_of(level, sign);
      const auto known = static_cast<std::ptrdiff_t>(small.size());
      for (std::ptrdiff_t i = 0; i < known; ++i) {
        const LevelSet& before = small[i];
        LevelSet set{before.n + alone.n,
                     before.weight + alone.weight,
                     before.x + alone.x,
                     before.y + alone.y,
                     0,
                     {level, before.place}};
        if (!settings_.allows_child(n_ - set.n,
                                    std::max(weight_ - set.weight, 0.0)))
          continue;
        const bool is_legal = settings_.allows_child(set.n, set.weight);
        if (!is_legal) {
          set.cell = cell_of(set);
          small.push_back(set);
        } else if (set.y > 0) {
          legal.push_back(set);
        }
      }
      keep_hulls(small, known);
      for (LevelSet& set : small) {
        if (set.link.level != level) continue;
        set.place = static_cast<Index>(links.size());
        links.push_back(set.link);
      }
      if (legal.size() < 4 * kMostCells && k + 1 < count) continue;
      monitor.check();
      keep_hulls(legal, 0);
    }
    for (const LevelSet& set : legal) {
      std::vector<Index> members;
      for (Link at = set.link; at.level != kUnlimited; at = links[at.before])
        members.push_back(at.level);
      visit(members);
    }
  }

 private:
  LevelSet set_of(Index place, int sign) const {
    const LevelSize& level = levels_[place];
    const double sum = sign * level.weight * (level.key - mean_);
    return {level.n, level.weight,
            std::max(std::round(level.weight / weight_ * kSteps), 1.0),
            std::round(sum / spread_ * kSteps)};
  }

  // How near a set is to each limit.
  Index cell_of(const LevelSet& set) const {
    const Index least = settings_.min_leaf;
    const auto rows = static_cast<Index>(std::uint64_t{std::min(set.n, least)} *
                                         row_cells_ / least);
    if (weight_cells_ == 0) return rows;
    const double share = std::min(set.weight / settings_.min_weight, 1.0);
    return rows * (weight_cells_ + 1) +
           static_cast<Index>(share * weight_cells_ + 0x1p-20);
  }

  const std::vector<LevelSize>& levels_;
  const Settings& settings_;
  Index n_ = 0;
  double weight_ = 0;
  double mean_ = 0;
  double spread_ = 0;
  Index row_cells_;
  Index weight_cells_;
};

}  // namespace

void each_legal_set(const std::vector<LevelSize>& levels,
                    const Settings& settings, Monitor& monitor,
                    FunctionRef<void(const std::vector<Index>&)> visit) {
  const SetSearch search(levels, settings);
  for (const int sign : {-1, 1}) search.run(sign, monitor, visit);
}

}  // namespace cartreg
