// The deviance of a response whose variance is its mean to some power: Poisson
// at 1, gamma at 2 and Tweedie between them.
//
// A child without events is scored about its mean of 0. Growing then gives it a
// small positive rate: see `kEventlessShare`.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/loss/squared.h"

namespace cartreg {

// The deviance of `ratio` about a mean of 1. `excess` is the ratio less 1, and
// is the more precise of the two when it is small.
inline double unit_deviance(double ratio, double excess, double power) {
  if (ratio <= 0) return 2 / (2 - power);
  const double log = excess > -0.5 ? std::log1p(excess) : std::log(ratio);
  // (ratio^k - 1) / k. Of the two forms below, each divides by at least 1/2.
  const auto box_cox = [=](double k) {
    return k == 0 ? log : std::expm1(k * log) / k;
  };
  return power < 1.5 ? 2 * (ratio * box_cox(1 - power) - excess) / (2 - power)
                     : 2 * (excess - box_cox(2 - power)) / (power - 1);
}

class TweedieDeviance {
 public:
  struct Side : Sums {
    double total = 0;  // of w y, which keeps a mean near 0 precise
  };
  using Part = Side;
  using Group = Side;
  static constexpr bool kSubtracts = false;
  static constexpr bool kRanksExactly = true;
  static constexpr Index kTrySubsets = 0;
  static constexpr Extra kExtra = Extra::kResponses;

  static double row_loss(double y, double value, double power) {
    // A fold may hold only zeros; its loss must still be a number.
    const double mean = std::max(value, y * 0x1p-200);
    if (!(mean > 0)) return 0;
    return scale_at(mean, power) *
           unit_deviance(y / mean, (y - mean) / mean, power);
  }

  // Leaves the node's loss unmeasured, as it costs a logarithm for each row.
  TweedieDeviance(const Totals& totals, Bounds bounds, double power)
      : summary(squared_summary(totals, bounds)),
        totals_(totals),
        power_(power),
        centre_(totals.centre),
        scale_(scale_at(centre_, power)) {
    summary.loss = summary.stop == Stop::kNone
                       ? kNaN
                       : totals.weight *
                             row_loss(summary.free_value, summary.value, power);
    summary.gain_slack =
        summary.stop == Stop::kNone
            ? 8 * sum_rounding(totals.n) * scale_ * (totals.absolute / centre_)
            : 0;
    if (centre_ > 0) summary.noise = summary.noise / centre_ / centre_ * scale_;
  }
  TweedieDeviance(const NodeRows& rows, Bounds bounds, double power)
      : TweedieDeviance(totals_of(rows), bounds, power) {
    rows_ = rows;
  }

  // Makes the losses of an unbounded node and its children known.
  void measure() {
    deviance_.resize(rows_.n);
    summary.loss = 0;
    for (Index i = 0; i < rows_.n; ++i) {
      deviance_[i] = rows_.weight(i) * row_loss(rows_.y[i], centre_, power_);
      summary.loss += deviance_[i];
    }
  }

  Side side(Index /*column*/) const { return {}; }
  void add(Side& side, Index i) const {
    add_row(side, rows_.y, rows_.w, i);
    if (!deviance_.empty()) side.spread += deviance_[i];
  }
  void add(Side& side, const Group& group) const {
    side += group;
    side.total += group.total;
  }
  void add_row(Side& side, const double* y, const double* w, Index i) const {
    const double weight = w != nullptr ? w[i] : 1.0;
    ++side.n;
    side.weight += weight;
    side.sum += weight * (y[i] - centre_);
    side.total += weight * y[i];
  }
  void add_bin(Side& side, const Histogram& histogram, Index i) const {
    side += histogram.bins[i];
    side.total += histogram.extra[i];
  }
  Group group(Run run) const { return gather(*this, run); }
  double key(const Group& group) const { return group.sum / group.weight; }

  Part close(const Side& side) const { return side; }
  double value(const Part& part) const {
    return 2 * key(part) > -centre_ ? centre_ + key(part)
                                    : part.total / part.weight;
  }
  double loss(const Part& part) const {
    return std::max(0.0, part.spread - removed(part));
  }
  bool admits(const Part& /*part*/) const { return true; }
  double gain(const Part& left, const Part& right) const {
    return removed(left) + removed(right);
  }

  // A child removes at most S^2 / (centre^power A), where S is its sum of
  // residuals and A the lesser of its weight and its total over the centre.
  auto falls_short_of(double floor) const {
    return [screen = screen(floor)](const Side& left) {
      return screen(std::abs(left.sum), left, left.weight, left.total);
    };
  }

  // What a child removes rises with |S| and falls with its weight, so the two
  // ends of the running sum's range in a bin cap the gain there.
  auto may_reach(double floor) const {
    return [this, floor, screen = screen(floor)](
               const Side& left, const Histogram& histogram, Index i) {
      const Bin& bin = histogram.bins[i];
      const double middle = left.sum + bin.sum / 2;
      const double weight = left.weight + bin.weight;
      if (screen(std::abs(middle) + bin.absolute / 2, left, weight,
                 left.total + histogram.extra[i])) {
        return false;
      }
      const double right = std::max(totals_.least_weight() - weight, 0.0);
      const double stray = bin.absolute / 2 + totals_.sum_slack();
      const auto reaches = [&](double sum) {
        return !((cap(sum, left.weight) + cap(-sum, right)) * (1 + 0x1p-20) +
                     summary.gain_slack <
                 floor);
      };
      return reaches(middle - stray) || reaches(middle + stray);
    };
  }

  Summary summary;

 private:
  static double scale_at(double mean, double power) {
    return power == 1 ? mean : power == 2 ? 1 : std::pow(mean, 2 - power);
  }

  // The deviance saved by giving these rows their own mean.
  double removed(const Part& part) const {
    const double expected = part.weight * centre_;
    return part.weight * scale_ *
           unit_deviance(part.total / expected, part.sum / expected, power_);
  }

  // The most that rows of at least this weight remove with such a sum. Their
  // mean lies within the node's responses.
  double cap(double sum, double weight) const {
    const double end = sum > 0 ? totals_.highest : totals_.lowest;
    if (sum == 0 || end == centre_) return sum == 0 ? 0 : kInfinity;
    weight = std::max(weight, sum / (end - centre_));
    const double excess = sum / weight / centre_;
    return weight * scale_ *
           unit_deviance(
               std::max(1 + excess - 4 * kEpsilon, totals_.lowest / centre_),
               excess, power_);
  }

  // Whether a cut gains less than the floor, if |S| is at most `sum` and the
  // left child holds at least `left`, and at most this weight and total.
  struct Screen {
    double limit;
    double slack;
    double per_centre;
    double all;

    bool operator()(double sum, const Side& left, double weight,
                    double total) const {
      const double a = std::min(left.weight, left.total * per_centre);
      const double b = all - std::max(weight, total * per_centre);
      return b > 0 && (sum + slack) * (sum + slack) * (a + b) < limit * a * b;
    }
  };

  Screen screen(double floor) const {
    return {floor * (1 - 0x1p-20) * (centre_ / scale_) * centre_,
            totals_.sum_slack(), 1 / centre_,
            totals_.least_weight() - totals_.sum_slack() / centre_};
  }

  Totals totals_;
  double power_;
  double centre_;
  double scale_;  // the centre to the power `degree`
  NodeRows rows_{};
  Buffer<double> deviance_;
};

template <>
inline constexpr bool kDefersLoss<TweedieDeviance> = true;

}  // namespace cartreg
