// A node's residuals, summed by bucket.
#pragma once

#include <array>
#include <cstring>
#include <utility>
#include <vector>

#include "core/data/buckets.h"
#include "core/loss/squared.h"

namespace cartreg {

// The occupied buckets of one column, in order: a sequence for the scan.
struct Histogram {
  struct Bin {
    Index bucket;
    Index n;
    double weight;
    double sum;
    double absolute;  // no less than the sum of w |residual|

    Sums sums() const { return {n, weight, sum, 0}; }
  };

  Buffer<Bin> bins;

  bool has_missing() const {
    return !bins.empty() && bins.back().bucket == kMissingBucket;
  }
  Index size() const { return static_cast<Index>(bins.size()); }
  Index observed() const { return size() - (has_missing() ? 1 : 0); }
  bool separates(Index /*i*/) const { return true; }
  template <class Loss>
  void add(const Loss& /*loss*/, Sums& side, Index i) const {
    side += bins[i].sums();
  }
};

// The histograms of the columns of one pack. This is the innermost loop of a
// large fit, so a row updates a bucket with one vector addition: one lane sums
// the residuals, and the other the count and absolute residuals together. Each
// row adds 1 there, plus half its share of the node's absolute residuals, so
// the whole part of the total is the count.
template <bool Weighted>
class Histograms {
 public:
  Histograms(const SquaredError<Weighted>& loss, Index n, const Pack* packs,
             Index slots)
      : cells_(std::size_t{slots} * kBuckets, Cell{}),
        unit_(2 * std::max(loss.absolute(), 0x1p-1000)) {
    dispatch(loss, n, packs, slots, std::make_index_sequence<sizeof(Pack)>());
  }

  // `count` is how many buckets the column has, beside the missing one.
  Histogram column(Index slot, Index count) const {
    Histogram histogram{Buffer<Histogram::Bin>(count + 1)};
    std::size_t used = 0;
    for (Index k = 0; k <= count; ++k) {
      const Index bucket = k < count ? k : kMissingBucket;
      const Cell& cell = cells_[slot * kBuckets + bucket];
      const auto n = static_cast<int>(cell[0][1]);
      const double rows = n;
      // Each of n additions rounded the share by less than n epsilons.
      const double share = cell[0][1] - rows + 2 * kEpsilon * rows * rows;
      histogram.bins[used] = {bucket, static_cast<Index>(n),
                              Weighted ? cell.back()[0] : rows, cell[0][0],
                              share * unit_};
      used += n > 0 ? 1 : 0;
    }
    histogram.bins.resize(used);
    return histogram;
  }

 private:
  struct Cell {
    Pair lanes[Weighted ? 2 : 1];  // the second holds the weight

    const Pair& operator[](int k) const { return lanes[k]; }
    const Pair& back() const { return lanes[Weighted ? 1 : 0]; }
  };

  // The loop over the slots is unrolled for each possible width.
  template <std::size_t... Width>
  void dispatch(const SquaredError<Weighted>& loss, Index n, const Pack* packs,
                Index slots, std::index_sequence<Width...> /*widths*/) {
    ((slots == Width + 1
          ? fill(loss, n, packs, std::make_index_sequence<Width + 1>())
          : void()),
     ...);
  }

  template <std::size_t... Slot>
  void fill(const SquaredError<Weighted> loss, Index n, const Pack* packs,
            std::index_sequence<Slot...> /*slots*/) {
    Cell* cells = cells_.data();
    const double per_unit = 1 / unit_;
    for (Index i = 0; i < n; ++i) {
      const double sum = loss.weight_of(i) * loss.residual(i);
      const Pair update = {sum, 1 + std::abs(sum) * per_unit};
      const auto add = [&](Cell& cell) {
        cell.lanes[0] += update;
        if constexpr (Weighted) cell.lanes[1] += Pair{loss.weight_of(i), 0};
      };
      (add(cells[Slot * kBuckets + packs[i][Slot]]), ...);
    }
  }

  std::vector<Cell> cells_;
  double unit_;
};

}  // namespace cartreg
