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
  Link link;
  Index place = 0;  // of that link
};

// Keeps the sets on the upper convex hull of their cell.
void keep_hulls(std::vector<LevelSet>& sets) {
  std::sort(sets.begin(), sets.end(), [](const LevelSet& a, const LevelSet& b) {
    return std::tie(a.cell, a.x, b.y, a.link.level, a.link.before) <
           std::tie(b.cell, b.x, a.y, b.link.level, b.link.before);
  });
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
      for (std::size_t i = 0, known = small.size(); i < known; ++i) {
        LevelSet set = extend(small[i], level, sign);
        if (!settings_.allows_child(n_ - set.n,
                                    std::max(weight_ - set.weight, 0.0)))
          continue;
        const bool is_legal = settings_.allows_child(set.n, set.weight);
        set.cell = is_legal ? 0 : cell_of(set);
        (is_legal ? legal : small).push_back(set);
      }
      keep_hulls(small);
      for (LevelSet& set : small) {
        if (set.link.level != level) continue;
        set.place = static_cast<Index>(links.size());
        links.push_back(set.link);
      }
      if (legal.size() < 4 * kMostCells && k + 1 < count) continue;
      monitor.check();
      keep_hulls(legal);
    }
    for (const LevelSet& set : legal) {
      if (!(set.y > 0)) continue;
      std::vector<Index> members;
      for (Link at = set.link; at.level != kUnlimited; at = links[at.before])
        members.push_back(at.level);
      visit(members);
    }
  }

 private:
  LevelSet extend(LevelSet set, Index place, int sign) const {
    const LevelSize& level = levels_[place];
    set.n += level.n;
    set.weight += level.weight;
    set.x += std::max(std::round(level.weight / weight_ * kSteps), 1.0);
    set.y += std::round(sign * level.weight * (level.key - mean_) / spread_ *
                        kSteps);
    set.link = {place, set.place};
    return set;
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
