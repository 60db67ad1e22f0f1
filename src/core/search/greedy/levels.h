// Splits of a categorical column.
//
// For squared error and Poisson deviance the best set of levels is a prefix of
// their ranking by mean, so ranked levels are scanned like a numeric column.
// Where that set is not admitted, or the loss gives no such guarantee, every
// subset is tried, provided that the levels are few.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "core/search/greedy/scan.h"

namespace cartreg {

template <class Loss>
class LevelCuts {
 public:
  using Candidate = Cut<typename Loss::Part>;
  struct Level {
    int code;  // kMissing for the rows that have none
    typename Loss::Group group;
    double key = 0;
  };
  static constexpr int kMissing = -1;
  static constexpr Index kMostForSubsets = 12;

  // `levels` are those in the node, by ascending code, and missing last.
  LevelCuts(const NodeContext<Loss>& node, Index column,
            std::vector<Level> levels)
      : node_(node),
        column_(column),
        levels_(std::move(levels)),
        observed_(size() - (levels_.back().code == kMissing ? 1 : 0)) {
    rank();
    first_ = static_cast<Index>(std::min_element(levels_.begin(),
                                                 levels_.begin() + observed_,
                                                 by_code) -
                                levels_.begin());
  }

  // Calls visit(cut, gain) on at least those that gain `floor`. Subsets follow
  // the ranked cuts: `after` is then the number of levels plus a bit mask of
  // those on the left.
  template <class Visit>
  void each(const double& floor, Visit&& visit) const {
    double best = -kInfinity;
    double best_admitted = -kInfinity;
    const auto consider = [&](const Candidate& cut) {
      const double gain = node_.loss.gain(cut.left, cut.right);
      best = std::max(best, gain);
      if (!node_.admits(cut)) return;
      best_admitted = std::max(best_admitted, gain);
      visit(cut, gain);
    };
    scan(node_.loss, column_, *this, floor, consider);
    if (observed_ < 3) return;
    // An exact ranking's best set, admitted or not, bounds every other.
    if (Loss::kRanksExactly && best < floor) return;
    if (observed_ <= Loss::kTrySubsets ||
        (observed_ <= kMostForSubsets &&
         best_admitted < node_.tie_with(best))) {
      each_unranked_subset(consider);
    }
  }

  // Lists at most `most` levels: those at the end of the ranking.
  Split split(const Candidate& cut, Index most = kUnlimited) const {
    Split split;
    split.column = column_;
    if (cut.after + 1 == observed_) {
      split.threshold = kInfinity;
      return split;
    }
    const bool larger = left_larger(cut);
    const bool low = larger == mirrors(cut);
    for (Index k = 0; k < observed_ && split.levels.size() < most; ++k) {
      const Index i = low ? k : observed_ - 1 - k;
      if (on_left(cut.after, i) == low) split.levels.push_back(levels_[i].code);
    }
    std::sort(split.levels.begin(), split.levels.end());
    split.missing_left =
        observed_ < size() ? cut.missing_left != mirrors(cut) : larger;
    split.levels_left = !larger;
    return split;
  }

  // How many levels the whole split lists, or 0 unless it cuts the ranking.
  Index listed(const Candidate& cut) const {
    if (cut.after + 1 >= observed_) return 0;
    return left_larger(cut) == mirrors(cut) ? cut.after + 1
                                            : observed_ - cut.after - 1;
  }

  // Whether the cut's left is the split's right, since the set with the first
  // label goes left.
  bool mirrors(const Candidate& cut) const {
    return !on_left(cut.after, first_);
  }

  // The ranked levels, as a sequence for the scan.
  Index size() const { return static_cast<Index>(levels_.size()); }
  Index observed() const { return observed_; }
  bool separates(Index /*i*/) const { return true; }
  void add(const Loss& loss, typename Loss::Side& side, Index i) const {
    loss.add(side, levels_[i].group);
  }

 private:
  static bool by_code(const Level& a, const Level& b) {
    return a.code < b.code;
  }

  // Keys equal but for rounding rank by code.
  void rank() {
    const auto end = levels_.begin() + observed_;
    set_keys(node_.loss, levels_.begin(), end);
    std::sort(levels_.begin(), end,
              [](const Level& a, const Level& b) { return a.key < b.key; });
    for (auto first = levels_.begin(); first != end;) {
      const double limit = first->key + node_.loss.summary.value_slack;
      const auto last = std::find_if(first + 1, end, [&](const Level& level) {
        return level.key > limit;
      });
      std::sort(first, last, by_code);
      first = last;
    }
  }

  bool left_larger(const Candidate& cut) const {
    return mirrors(cut) ? heavier(cut.right.weight, cut.left.weight)
                        : heavier(cut.left.weight, cut.right.weight);
  }

  bool on_left(Index after, Index i) const {
    return after < observed_ ? i <= after
                             : (((after - observed_) >> i) & 1U) != 0;
  }

  // The top-ranked level stays on the right, so no division comes up twice.
  template <class Visit>
  void each_unranked_subset(Visit&& visit) const {
    const Loss& loss = node_.loss;
    for (Index mask = 1; mask < Index{1} << (observed_ - 1); ++mask) {
      if ((mask & (mask + 1)) == 0) continue;  // a prefix of the ranking
      if (!Loss::kRanksExactly && node_.n > 100) node_.monitor.check();
      for (Index k = 0; k <= size() - observed_; ++k) {
        auto left = loss.side(column_);
        auto right = loss.side(column_);
        for (Index i = 0; i < size(); ++i) {
          const bool goes_left =
              i < observed_ ? on_left(observed_ + mask, i) : k == 1;
          add(loss, goes_left ? left : right, i);
        }
        visit(Candidate{observed_ + mask, k == 1, loss.close(left),
                        loss.close(right)});
      }
    }
  }

  const NodeContext<Loss>& node_;
  Index column_;
  std::vector<Level> levels_;
  Index observed_;
  Index first_ = 0;  // the rank of the lowest code
};

}  // namespace cartreg
