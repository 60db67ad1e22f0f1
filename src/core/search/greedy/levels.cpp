#include "core/search/greedy/levels.h"

#include <algorithm>
#include <cmath>

namespace cartreg {
namespace {

// A legal set with this share of the best gain ends the search of many levels.
constexpr double kNearEnough = 0.99;

}  // namespace

// Keys that are equal but for rounding rank by code.
void LevelSearch::sort_levels() {
  const auto by_code = [](const Level& a, const Level& b) {
    return a.code < b.code;
  };
  const auto end = levels_.begin() + observed_;
  std::sort(levels_.begin(), end,
            [](const Level& a, const Level& b) { return a.key < b.key; });
  for (auto first = levels_.begin(), last = first; first != end; first = last) {
    const double limit = first->key + rules_.summary.value_slack;
    for (++last; last != end && !(last->key > limit);) ++last;
    if (last - first > 1) std::sort(first, last, by_code);
  }
  first_ = static_cast<Index>(std::min_element(levels_.begin(), end, by_code) -
                              levels_.begin());
}

// The best split of pure noise gains about 2 / pi of `chance`. It then loses as
// much again on new rows, so twice that share is taken off, as in Mallows's Cp.
void LevelSearch::set_penalty(double chance) { penalty_ = 1.27 * chance; }

bool LevelSearch::offer(double gain, bool is_legal, CutScan& out) {
  // Keys too close to rank can let a set beat an exact ranking, whose best gain
  // `scan()` takes as a bound.
  if (ranks_exactly_ && !left_.empty()) gain = std::min(gain, best_);
  best_ = std::max(best_, gain);
  if (!is_legal) return false;
  best_legal_ = std::max(best_legal_, gain);
  const bool visits = out.offer(gain - penalty_);
  follow_floor(out);
  return visits;
}

// Whether legal sets are sought must not depend on the other columns, so no cut
// that bears on that is skipped.
void LevelSearch::follow_floor(const CutScan& out) {
  floor_ = out.floor() + penalty_;
  if (!may_need_sets_) return;
  floor_ = ranks_exactly_ ? std::min(floor_, floor_ * kNearEnough) : -kInfinity;
}

void LevelSearch::scan(CutScan& out) {
  may_need_sets_ =
      observed_ > kFewLevels && !rules_.settings.allows_child(1, 0);
  best_ = best_legal_ = -kInfinity;
  left_.clear();
  follow_floor(out);
  scan_ranking(out);
  // An exact ranking's best set, legal or not, bounds every other.
  if (observed_ < 3 || (ranks_exactly_ && best_ - penalty_ < out.floor()))
    return;
  const bool misses_best = best_legal_ < rules_.tie_with(best_);
  if (observed_ <= most_for_subsets_ ||
      (observed_ <= kFewLevels && misses_best)) {
    try_subsets(out);
  } else if (may_need_sets_ && misses_best &&
             best_legal_ < kNearEnough * best_) {
    try_legal_sets(out);
  }
}

// The top-ranked level stays on the right, so no division comes up twice.
void LevelSearch::try_subsets(CutScan& out) {
  left_.resize(count());
  for (Index mask = 1; mask < Index{1} << (observed_ - 1); ++mask) {
    if ((mask & (mask + 1)) == 0) continue;  // a prefix of the ranking
    if (!ranks_exactly_ && rules_.n > 100) rules_.monitor.check();
    for (Index i = 0; i < count(); ++i) left_[i] = (mask >> i) & 1U;
    try_set(observed_ + mask, out);
    if (observed_ == count()) continue;
    left_.back() = 1;
    try_set(observed_ + mask, out);
  }
}

void LevelSearch::try_legal_sets(CutScan& out) {
  // Missing values rank as one more level here.
  std::vector<Index> ranks;
  const double missing_key = levels_.back().key + rules_.summary.value_slack;
  for (Index i = 0; i < observed_; ++i) ranks.push_back(i);
  if (observed_ < count()) {
    const auto is_above = [&](Index i) { return levels_[i].key > missing_key; };
    ranks.insert(std::find_if(ranks.begin(), ranks.end(), is_above), observed_);
  }
  std::vector<LevelSize> sizes;
  sizes.reserve(count());
  for (const Index i : ranks) sizes.push_back(size_of(levels_[i]));

  Index after = observed_;
  const auto try_members = [&](const std::vector<Index>& members) {
    left_.assign(count(), 0);
    for (const Index k : members) left_[ranks[k]] = 1;
    // The scan has tried the sets that part the ranking in one place.
    int changes = 0;
    for (Index i = 1; i < observed_; ++i)
      changes += left_[i] != left_[i - 1] ? 1 : 0;
    if (changes > 1) try_set(after++, out);
  };
  each_legal_set(sizes, rules_.settings, rules_.monitor, try_members);
}

bool LevelSearch::is_left_larger(const Candidate& cut) const {
  const int left = mirrors(cut) ? 1 : 0;
  return heavier(cut.children[left].weight, cut.children[1 - left].weight);
}

Split LevelSearch::split(const Candidate& cut, Index most) const {
  Split split;
  split.column = column_;
  if (cut.after + 1 == observed_) {
    split.threshold = kInfinity;
    return split;
  }
  const bool larger = is_left_larger(cut);
  const bool low = larger == mirrors(cut);
  for (Index k = 0; k < observed_ && split.levels.size() < most; ++k) {
    const Index i = low ? k : observed_ - 1 - k;
    if (on_left(cut.after, i) == low) split.levels.push_back(levels_[i].code);
  }
  std::sort(split.levels.begin(), split.levels.end());
  split.missing_left =
      observed_ < count() ? cut.missing_left != mirrors(cut) : larger;
  split.levels_left = !larger;
  return split;
}

Index LevelSearch::listed(const Candidate& cut) const {
  if (cut.after + 1 >= observed_) return 0;
  return is_left_larger(cut) == mirrors(cut) ? cut.after + 1
                                             : observed_ - cut.after - 1;
}

}  // namespace cartreg
