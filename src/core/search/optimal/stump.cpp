// With residuals about the mean, the sums of a split's two parts are s and -s,
// so it gains s^2 / w + s^2 / (W - w) = W s^2 / (w (W - w)), where w is the
// weight of either part. Only the lighter part is used: then W - w is accurate
// however unequal the weights are. So a column is scanned from both ends to the
// middle.
#include "core/search/optimal/stump.h"

#include <algorithm>
#include <cmath>
#include <iterator>

namespace cartreg::optimal {
namespace {

// Far below any row's weight. It makes a part without weight gain 0, not 0 / 0.
constexpr double kNoWeight = 0x1p-400;

// Over a half, so that rounding cannot hide an even split from both ends.
constexpr double kLighterShare = 0.501;

// How many entries are passed over at once, where no cut can be the best.
constexpr int kStride = 16;

}  // namespace

void StumpScanner::load(const Subset& rows, const SplitSet& splits, Way way) {
  rows_ = &rows;
  cells_.assign(rows.size(), PartSums{});
  const Run column = rows.column(splits.column);
  PartSums total;
  Index weighted = 0;
  splits.each_stretch(column, [&](Run run, Way to) {
    if (to == opposite(way)) return;
    PartSums stretch;
    for (const Entry& entry : run) {
      const double w = to == way ? rows.weight(entry.position) : 0;
      stretch += {w, w * rows.y(entry.position), 1};
      weighted += w > 0 ? 1 : 0;
      cells_[entry.position] = {w, 0, 1};
    }
    total += stretch;
  });

  const double mean = total.sum / (total.weight + kNoWeight);
  double loss = 0;
  for (Index i = 0; i < rows.size(); ++i) {
    const double residual = rows.y(i) - mean;
    cells_[i].sum = cells_[i].weight * residual;
    loss += cells_[i].sum * residual;
  }
  total_ = total;
  loss_ = loss;
  has_ghosts_ = weighted < total.n;
}

double StumpScanner::least_loss(Index j, double cutoff) {
  if (loss_ == 0 || !settings_.may_split(total_.n, 0)) return loss_;
  const Run run = rows_->column(j);
  // A little less than the gain that is needed, to allow for rounding.
  const double useless = (loss_ - cutoff) * (1 - 0x1p-20) - loss_ * 0x1p-40;
  const double best = rows_->is_category(j)
                          ? best_of_levels(run)
                          : best_in_order(run, std::max(0.0, useless));
  return std::max(0.0, loss_ - best);
}

// 0 for the heavier part of a split.
double StumpScanner::gain(const PartSums& part) const {
  if (part.weight > kLighterShare * total_.weight) return 0;
  const double w = part.weight + kNoWeight;
  return part.sum * part.sum / (w * (total_.weight - w)) * total_.weight;
}

// Adds a stride of entries to `part`, unless a cut among them might gain more
// than `best` times the total weight.
template <class Iterator>
inline bool StumpScanner::pass_over(PartSums& part, Iterator first,
                                    double best) const {
  PartSums end;
  double travel = 0;
  for (int k = 0; k < kStride; ++k) {
    const PartSums& cell = cells_[first[k].position];
    end += cell;
    travel += std::abs(cell.sum);
  }
  end += part;
  // The sum strays no further than this, and w (W - w) rises up to the middle.
  const double reach = (std::abs(part.sum + end.sum) + travel) / 2;
  if (2 * end.weight > total_.weight ||
      reach * reach > best * part.weight * (total_.weight - part.weight)) {
    return false;
  }
  part = end;
  return true;
}

// The best gain of `part` joined by the entries up to some change of rank, or
// `least` if that is more.
template <class Iterator>
double StumpScanner::best_from_end(PartSums part, Iterator first, Iterator last,
                                   double least) const {
  const PartSums* cells = cells_.data();
  const double total = total_.weight;
  const double heaviest = kLighterShare * total;
  const Index most = total_.n - settings_.min_leaf;
  Index rank = kMissing;
  for (; first != last && part.n < settings_.min_leaf; ++first) {
    part += cells[first->position];
    rank = first->rank;
  }
  part.weight += kNoWeight;
  double best = least / total;
  for (;;) {
    for (; last - first > kStride && pass_over(part, first, best);
         first += kStride) {
      rank = first[kStride - 1].rank;
    }
    for (int k = 0; k < kStride; ++k, ++first) {
      if (part.weight > heaviest || part.n > most) return best * total;
      const double share =
          part.sum * part.sum / (part.weight * (total - part.weight));
      if (first == last) {
        return total * (admits(part) ? std::max(best, share) : best);
      }
      best = std::max(best, share * static_cast<double>(first->rank != rank));
      part += cells[first->position];
      rank = first->rank;
    }
  }
}

double StumpScanner::best_in_order(Run run, double least) const {
  PartSums missing;
  while (run.last != run.first && (run.last - 1)->rank == kMissing) {
    missing += cells_[(--run.last)->position];
  }
  const auto from_both_ends = [&](const PartSums& start) {
    return std::max(
        best_from_end(start, run.first, run.last, least),
        best_from_end(start, std::make_reverse_iterator(run.last),
                      std::make_reverse_iterator(run.first), least));
  };
  const double best = from_both_ends({});
  return missing.n > 0 ? std::max(best, from_both_ends(missing)) : best;
}

// As in the greedy search, but missing values rank as one more level.
double StumpScanner::best_of_levels(Run run) {
  levels_.clear();
  Index observed = 0;
  for (const Entry* at = run.first; at != run.last;) {
    const Index rank = at->rank;
    PartSums level;
    for (; at != run.last && at->rank == rank; ++at) {
      level += cells_[at->position];
    }
    if (level.n == 0) continue;
    levels_.push_back(level);
    observed += rank != kMissing ? 1 : 0;
  }
  std::sort(
      levels_.begin(), levels_.end(), [](const PartSums& a, const PartSums& b) {
        return a.sum / (a.weight + kNoWeight) < b.sum / (b.weight + kNoWeight);
      });

  double best = 0;
  double best_admitted = 0;
  std::array<PartSums, 2> ends;
  for (std::size_t i = 0; i + 1 < levels_.size(); ++i) {
    ends[0] += levels_[i];
    ends[1] += levels_[levels_.size() - 1 - i];
    for (const PartSums& part : ends) {
      best = std::max(best, gain(part));
      if (admits(part)) best_admitted = std::max(best_admitted, gain(part));
    }
  }
  if (best_admitted == best) return best;
  if (observed <= kMostLevels) return best_subset({}, 0);
  // With ghosts the result is a bound, which must hold for any ranking.
  return has_ghosts_ ? best : best_admitted;
}

// The best gain of `part` joined by any of the levels from `next` on.
double StumpScanner::best_subset(PartSums part, std::size_t next) const {
  if (part.weight > kLighterShare * total_.weight) return 0;
  double best = admits(part) ? gain(part) : 0;
  for (; next < levels_.size(); ++next) {
    PartSums larger = part;
    larger += levels_[next];
    best = std::max(best, best_subset(larger, next + 1));
  }
  return best;
}

}  // namespace cartreg::optimal
