// Gini impurity, or entropy in bits, times the weight. A response is a class's
// code, and a child is its weight in each class.
//
// With p the node's shares, a left child of weight W has the excess S = L - p W
// in each class. A cut gains exactly (Gini) or at most (entropy)
//
//   sum of c S^2 (1 / W_left + 1 / W_right),   c = 1, or 1 / (p ln 2)
//
// which serves to screen cuts and buckets without a logarithm.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/data/histogram.h"
#include "core/loss/loss.h"
#include "core/util/linear_algebra.h"

namespace cartreg {

enum class Measure : std::uint8_t { kGini, kEntropy };

// `Width` is room for the classes, so that a child needs no allocation.
template <Index Width>
class Impurity {
 public:
  using ByClass = std::array<double, Width>;
  struct Side {
    Index n = 0;
    double weight = 0;
    // The sums of c L^2 and c p L, from which that of c S^2 follows at once.
    double squares = 0;
    double cross = 0;
    ByClass of{};
  };
  using Part = Side;
  using Group = Side;
  static constexpr bool kSubtracts = false;
  static constexpr bool kRanksExactly = Width == 2;
  static constexpr Index kTrySubsets = Width == 2 ? 0 : 12;
  static constexpr Extra kExtra = Extra::kClasses;

  // Of two classes, if `value` is the second's share.
  static double row_loss(double y, double value, Measure measure) {
    const double share = y > 0 ? value : 1 - value;
    return measure == Measure::kGini ? 2 * (1 - share) * (1 - share)
                                     : -std::log2(share);
  }

  Impurity(const Totals& totals, Bounds bounds, Measure measure)
      : measure_(measure), classes_(static_cast<Index>(totals.classes.size())) {
    all_.n = totals.n;
    std::copy(totals.classes.begin(), totals.classes.end(), all_.of.begin());
    summarise(bounds);
  }
  Impurity(const NodeRows& rows, Bounds bounds, Measure measure)
      : measure_(measure), classes_(rows.table->classes), rows_(rows) {
    all_.n = rows.n;
    for (Index i = 0; i < rows.n; ++i)
      all_.of[static_cast<int>(rows.y[i])] += rows.weight(i);
    summarise(bounds);
  }

  Index classes() const { return Width == 2 ? 2 : classes_; }

  Side side(Index /*column*/) const { return {}; }
  void add(Side& side, Index i) const { add_row(side, rows_.y, rows_.w, i); }
  void add(Side& side, const Group& group) const {
    add_weights(side, group.n, group.weight, group.of.data());
  }
  void add_row(Side& side, const double* y, const double* w, Index i) const {
    const double weight = w != nullptr ? w[i] : 1.0;
    const int k = static_cast<int>(y[i]);
    ++side.n;
    side.weight += weight;
    side.squares += scale_[k] * weight * (2 * side.of[k] + weight);
    side.cross += scaled_share_[k] * weight;
    side.of[k] += weight;
  }
  void add_bin(Side& side, const Histogram& histogram, Index i) const {
    add_weights(side, histogram.bins[i].n, histogram.bins[i].weight,
                &histogram.extra[std::size_t{i} * classes()]);
  }
  Group group(Run run) const { return gather(*this, run); }

  Part close(const Side& side) const { return side; }
  double value(const Part& part) const {
    double sum = 0;
    for (Index k = 1; k < classes(); ++k) sum += k * part.of[k];
    return sum / part.weight;
  }
  double loss(const Part& part) const {
    const Index major = largest(part);
    double others = 0;
    double sum = 0;
    for (Index k = 0; k < classes(); ++k) {
      if (k == major || part.of[k] == 0) continue;
      const double share = part.of[k] / part.weight;
      others += share;
      sum += part.of[k] * (gini() ? 1 - share : -std::log2(share));
    }
    return sum +
           part.of[major] * (gini() ? others : -std::log1p(-others) * kPerNat);
  }
  bool admits(const Part& /*part*/) const { return true; }

  // The largest class's excess is what the others leave, which keeps a nearly
  // pure node precise.
  double gain(const Part& left, const Part& right) const {
    const auto term = [&](Index k, double excess) {
      if (gini()) return excess * excess;
      return surprise(excess, share_[k] * left.weight) +
             surprise(-excess, share_[k] * right.weight);
    };
    const double per_weight = 1 / all_.weight;
    double others = 0;
    double sum = 0;
    for (Index k = 0; k < classes(); ++k) {
      if (k == major_ || share_[k] == 0) continue;
      const double excess =
          (left.of[k] * right.weight - right.of[k] * left.weight) * per_weight;
      others += excess;
      sum += term(k, excess);
    }
    sum += term(major_, -others);
    return gini() ? sum * all_.weight / (left.weight * right.weight) : sum;
  }

  auto falls_short_of(double floor) const {
    return [limit = floor * (1 - 0x1p-20) / all_.weight, all = least_weight_,
            fixed = scaled_squares_,
            drift = 4 * kEpsilon * (all_.n + 64.0)](const Side& left) {
      const double large = left.squares + left.weight * left.weight * fixed;
      return left.weight < all &&
             large * (1 + drift) - 2 * left.weight * left.cross <
                 limit * left.weight * (all - left.weight);
    };
  }

  // In a bin, a class's excess is highest if its own rows come first, and
  // lowest if they come last. A child's gain rises with |S| and falls with its
  // weight, which is no less than it takes to hold that excess.
  auto may_reach(double floor) const {
    return [this, floor = floor * (1 - 0x1p-20)](
               const Side& left, const Histogram& histogram, Index i) {
      const double weight = histogram.bins[i].weight;
      const double* own = &histogram.extra[std::size_t{i} * classes()];
      const double right = std::max(least_weight_ - left.weight - weight, 0.0);
      const auto ends = [&](Index k) {
        const double excess = left.of[k] - share_[k] * left.weight;
        const double slack = 4 * rounding_ * all_.of[k];
        return std::array<double, 2>{
            excess - share_[k] * (weight - own[k]) - slack,
            excess + (1 - share_[k]) * own[k] + slack};
      };
      double squares = 0;
      for (Index k = 0; k < classes(); ++k) {
        const auto [low, high] = ends(k);
        squares += scale_[k] * std::max(low * low, high * high);
      }
      if (squares * (left.weight + right) < floor * left.weight * right)
        return false;
      double sum = 0;
      for (Index k = 0; k < classes(); ++k) {
        if (share_[k] == 0) continue;
        const auto [low, high] = ends(k);
        sum += std::max(cap(k, low, left.weight) + cap(k, -low, right),
                        cap(k, high, left.weight) + cap(k, -high, right));
      }
      return !(sum < floor);
    };
  }

  // The direction in which the shares of some groups vary most, after
  // Coppersmith, Hong and Hosking (1999).
  std::vector<double> principal_axis(const Group* first,
                                     const Group* last) const {
    const std::size_t size = classes();
    std::vector<double> spread(size * size);
    ByClass offset{};
    for (; first != last; ++first) {
      const Group& group = *first;
      for (std::size_t k = 0; k < size; ++k)
        offset[k] = group.of[k] / group.weight - share_[k];
      for (std::size_t j = 0; j < size; ++j) {
        if (offset[j] == 0) continue;
        const double factor = group.weight / all_.weight * offset[j];
        for (std::size_t k = 0; k < size; ++k)
          spread[j * size + k] += factor * offset[k];
      }
    }
    return dominant_eigenvector(spread, size);
  }

  // Pearson's statistic has a part from each class, with its own weights.
  double chance_gain(const Chance& chance) const {
    double noise = 0;
    double weighted = 0;
    for (Index k = 0; k < classes(); ++k) {
      if (share_[k] == 0) continue;
      const double part =
          all_.of[k] * (gini() ? 1 - 2 * share_[k] + scaled_squares_
                               : (1 / share_[k] - 1) * kPerNat / 2);
      noise += part;
      weighted += part * chance.case_weight(k);
    }
    return std::max(noise, loss(all_)) * chance.share(weighted / noise);
  }

  Summary summary;

 private:
  static constexpr double kPerNat = 1.4426950408889634;

  bool gini() const { return measure_ == Measure::kGini; }

  Index largest(const Part& part) const {
    return static_cast<Index>(
        std::max_element(part.of.begin(), part.of.begin() + classes()) -
        part.of.begin());
  }

  // A class's part in a child's gain in entropy, if the child holds this much
  // more of it than `expected`.
  static double surprise(double excess, double expected) {
    if (excess <= -expected) return expected * kPerNat;
    return ((expected + excess) * std::log1p(excess / expected) - excess) *
           kPerNat;
  }

  // The most that class k adds to the gain of a child of at least this weight.
  double cap(Index k, double excess, double weight) const {
    if (excess == 0) return 0;
    const double room = excess > 0 ? 1 - share_[k] + kEpsilon : -share_[k];
    weight = std::max(weight, excess / room);
    return gini() ? excess * excess / weight
                  : surprise(excess, share_[k] * weight);
  }

  void add_weights(Side& side, Index n, double weight, const double* of) const {
    side.n += n;
    side.weight += weight;
    double squares = 0;
    double cross = 0;
    for (Index k = 0; k < classes(); ++k) {
      const double own = side.of[k] += of[k];
      squares += scale_[k] * own * own;
      cross += scaled_share_[k] * own;
    }
    side.squares = squares;
    side.cross = cross;
  }

  void summarise(Bounds bounds) {
    for (Index k = 0; k < classes(); ++k) all_.weight += all_.of[k];
    major_ = largest(all_);
    rounding_ = sum_rounding(all_.n);
    least_weight_ = all_.weight * (1 - rounding_);
    for (Index k = 0; k < classes(); ++k) {
      share_[k] = all_.of[k] / all_.weight;
      if (share_[k] > 0) scale_[k] = gini() ? 1 : kPerNat / share_[k];
      scaled_share_[k] = scale_[k] * share_[k];
      scaled_squares_ += scaled_share_[k] * share_[k];
    }
    summary.weight = all_.weight;
    summary.free_value = value(all_);
    summary.value = bounds.clip(summary.free_value);
    summary.loss = loss(all_);
    if (summary.loss == 0) summary.stop = Stop::kConstant;
    summary.gain_slack = 4 * rounding_ * summary.loss;
    summary.value_slack = 2 * rounding_;
    summary.shares.assign(share_.begin(), share_.begin() + classes());
    if (summary.value == summary.free_value) return;
    summary.shares = {1 - summary.value, summary.value};
    summary.loss = 0;
    for (const int k : {0, 1}) {
      if (all_.of[k] > 0)
        summary.loss += all_.of[k] * row_loss(k, summary.value, measure_);
    }
  }

  Measure measure_;
  Index classes_;
  NodeRows rows_{};
  Side all_;
  Index major_ = 0;
  double rounding_ = 0;
  double least_weight_ = 0;
  ByClass share_{};            // p
  ByClass scale_{};            // c, or 0 for a class that is absent
  ByClass scaled_share_{};     // c p
  double scaled_squares_ = 0;  // the sum of c p^2
};

// With more than two classes, levels are ranked along their principal axis.
template <Index Width>
auto ranking_key(const Impurity<Width>& loss,
                 const typename Impurity<Width>::Group* groups, Index count) {
  typename Impurity<Width>::ByClass axis{0, 1};
  if (Width > 2 && count > 2) {
    const auto principal = loss.principal_axis(groups, groups + count);
    std::copy(principal.begin(), principal.end(), axis.begin());
  }
  return [axis, &loss](const typename Impurity<Width>::Group& group) {
    double key = 0;
    for (Index k = 0; k < loss.classes(); ++k)
      key += axis[k] * group.of[k] / group.weight;
    return key;
  };
}

template <Index Width>
double chance_gain(const Impurity<Width>& loss, const Chance& chance) {
  return loss.chance_gain(chance);
}

}  // namespace cartreg
