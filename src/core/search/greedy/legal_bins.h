// Rules out the bins in which the size limits or a monotone constraint forbid
// every cut. Their gains could otherwise keep a whole column open.
#pragma once

#include <algorithm>
#include <vector>

#include "core/search/row_source.h"
#include "core/search/settings.h"

namespace cartreg {

class LegalBins {
 public:
  // `slack` is how far rounding may move a child's value.
  LegalBins(const SplitSearch& split_search, const Settings& settings,
            int direction, double slack)
      : totals_(split_search.totals),
        bounds_(split_search.open_node.bounds),
        settings_(settings),
        direction_(direction),
        slack_(4 * slack) {}

  // Keeps those of the `open` bins that may have a legal cut, in them or at
  // their edges.
  void keep(Histogram& histogram) const {
    if (direction_ == 0 && settings_.allows_child(1, 0)) return;
    const Bin missing = histogram.has_missing ? histogram.bins.back() : Bin{};
    Bin after{};
    std::vector<Bin> rights(histogram.observed());
    for (Index i = histogram.observed(); i-- > 0;) {
      rights[i] = after;
      after = joined(after, histogram.bins[i]);
    }
    std::vector<Index> kept;
    Bin left{};
    Index next = 0;
    for (const Index i : histogram.open) {
      for (; next < i; ++next) left = joined(left, histogram.bins[next]);
      const Bin& bin = histogram.bins[i];
      if (allows(left, bin, joined(rights[i], missing)) ||
          allows(joined(left, missing), bin, rights[i])) {
        kept.push_back(i);
      }
    }
    histogram.open = std::move(kept);
  }

 private:
  static Bin joined(const Bin& a, const Bin& b) {
    return {0, a.n + b.n, a.weight + b.weight, a.sum + b.sum, 0};
  }

  // Whether a child of `side` and some of the bin's rows could have a mean at
  // or above `value` (`sign` 1), or at or below it (-1).
  bool may_pass(const Bin& side, const Bin& bin, double value, int sign) const {
    const double step = sign * (value - totals_.centre) - slack_;
    const double most = sign * (side.sum + bin.sum / 2) + bin.absolute / 2 +
                        totals_.sum_slack();
    return !(most < step * (side.weight + (step < 0 ? bin.weight : 0)));
  }

  bool allows(const Bin& left, const Bin& bin, const Bin& right) const {
    const auto large = [&](const Bin& side) {
      return settings_.allows_child(side.n + bin.n,
                                    (side.weight + bin.weight) * (1 + 0x1p-20));
    };
    if (!large(left) || !large(right)) return false;
    if (direction_ == 0) return true;
    // The node's mean lies between its children's.
    const Bin& low = direction_ > 0 ? left : right;
    const Bin& high = direction_ > 0 ? right : left;
    return may_pass(low, bin, totals_.mean(), -1) &&
           may_pass(low, bin, bounds_.lower, 1) &&
           may_pass(high, bin, bounds_.upper, -1);
  }

  const Totals& totals_;
  Bounds bounds_;
  const Settings& settings_;
  int direction_;
  double slack_;
};

}  // namespace cartreg
