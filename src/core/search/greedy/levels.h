// Splits of a categorical column.
//
// For squared error, a deviance or two classes, the best set of levels is a
// prefix of their ranking by mean, so ranked levels are scanned like a numeric
// column. Where that set is illegal, or the loss gives no such guarantee, every
// subset of a few levels is tried. Of many, those from legal_sets.h are.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "core/search/greedy/legal_sets.h"
#include "core/search/greedy/scan.h"

namespace cartreg {

// All of that search that does not depend on the loss.
class LevelSearch {
 public:
  static constexpr int kMissing = -1;  // the code of the rows that have none
  static constexpr Index kFewLevels = 12;

  LevelSearch(const LevelSearch&) = delete;
  virtual ~LevelSearch() = default;

  // Other sets follow the cuts of the ranking, and their `after` counts on
  // from the number of levels.
  void scan(CutScan& out);

  // What is taken off the gain of each of its splits.
  double penalty() const { return penalty_; }

  // The rest describe a cut that is being visited.

  // Lists at most `most` levels: those at the end of the ranking.
  Split split(const Candidate& cut, Index most) const;

  // How many levels the whole split lists, or 0 unless it cuts the ranking.
  Index listed(const Candidate& cut) const;

  // Whether the cut's left is the split's right, since the set with the first
  // label goes left.
  bool mirrors(const Candidate& cut) const {
    return !on_left(cut.after, first_);
  }

 protected:
  struct Level {
    int code;
    Index group;  // its place before the ranking
    double key;
  };

  LevelSearch(const SplitRules& node, Index column, bool ranks_exactly,
              Index most_for_subsets)
      : rules_(node),
        column_(column),
        ranks_exactly_(ranks_exactly),
        most_for_subsets_(most_for_subsets) {}

  Index count() const { return static_cast<Index>(levels_.size()); }

  // Sorts the observed levels by their keys.
  void sort_levels();

  bool is_penalised() const {
    return rules_.settings.self_sized &&
           rules_.column(column_).levels > kFewLevels && count() > 1;
  }
  // `chance` is what a value for each level would gain if all were noise.
  void set_penalty(double chance);

  // Takes note of a cut, and returns whether it is to be visited.
  bool offer(double gain, bool is_legal, CutScan& out);

  // Offers the cuts of the ranking that gain at least `floor_`.
  virtual void scan_ranking(CutScan& out) = 0;
  // Offers the set `left_`.
  virtual void try_set(Index after, CutScan& out) = 0;
  virtual LevelSize size_of(const Level& level) const = 0;

  const SplitRules& rules_;
  Index column_;
  std::vector<Level> levels_;  // by rank, and missing last
  Index observed_ = 0;
  std::vector<std::uint8_t> left_;  // by rank
  double floor_ = -kInfinity;

 private:
  bool on_left(Index after, Index rank) const {
    return after < observed_ ? rank <= after : left_[rank] != 0;
  }
  bool is_left_larger(const Candidate& cut) const;
  void follow_floor(const CutScan& out);
  void try_subsets(CutScan& out);
  void try_legal_sets(CutScan& out);

  bool ranks_exactly_;
  Index most_for_subsets_;
  Index first_ = 0;  // the rank of the lowest code
  double penalty_ = 0;
  bool may_need_sets_ = false;
  double best_ = -kInfinity;  // of the gains offered, legal or not
  double best_legal_ = -kInfinity;
};

template <class Loss>
class LevelCuts final : public LevelSearch {
 public:
  LevelCuts(const NodeContext<Loss>& node, Index column, Index most_levels)
      : LevelSearch(node, column, Loss::kRanksExactly, Loss::kTrySubsets),
        node_(node) {
    levels_.reserve(most_levels);
    groups_.reserve(most_levels);
  }

  // Levels come by ascending code, and missing last.
  void push(int code, typename Loss::Group group) {
    levels_.push_back({code, count(), 0});
    groups_.push_back(std::move(group));
    if (code != kMissing) ++observed_;
  }

  // Ends the pushing.
  void rank() {
    const auto key = ranking_key(node_.loss, groups_.data(), observed_);
    for (Level& level : levels_) level.key = key(groups_[level.group]);
    sort_levels();
    if (is_penalised()) {
      set_penalty(
          chance_gain(node_.loss, Chance{count(), node_.n, node_.summary.weight,
                                         node_.settings.case_weights}));
    }
  }

  // The ranked levels, as a sequence for the scan.
  Index size() const { return count(); }
  Index observed() const { return observed_; }
  bool separates(Index /*i*/) const { return true; }
  void add(const Loss& loss, typename Loss::Side& side, Index i) const {
    loss.add(side, groups_[levels_[i].group]);
  }

 private:
  using OwnCut = Cut<typename Loss::Part>;

  [[gnu::noinline]] void consider(const OwnCut& cut, CutScan& out) {
    const double gain = node_.loss.gain(cut.left, cut.right);
    if (!offer(gain, node_.admits(cut), out)) return;
    Candidate found = node_.describe(column_, cut, gain, out);
    found.levels = this;
    out.visit(found);
  }

  void scan_ranking(CutScan& out) override {
    each_cut(node_.loss, column_, *this, floor_,
             [&](const OwnCut& cut) { consider(cut, out); });
  }

  void try_set(Index after, CutScan& out) override {
    const Loss& loss = node_.loss;
    auto left = loss.side(column_);
    auto right = left;
    for (Index i = 0; i < size(); ++i)
      add(loss, left_[i] != 0 ? left : right, i);
    const bool missing_left = observed_ < size() && left_.back() != 0;
    consider({after, missing_left, loss.close(left), loss.close(right)}, out);
  }

  LevelSize size_of(const Level& level) const override {
    auto side = node_.loss.side(column_);
    node_.loss.add(side, groups_[level.group]);
    const auto part = node_.loss.close(side);
    return {part.n, part.weight, level.key};
  }

  const NodeContext<Loss>& node_;
  std::vector<typename Loss::Group> groups_;
};

}  // namespace cartreg
