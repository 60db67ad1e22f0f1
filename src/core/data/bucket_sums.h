// The sums of one node's rows in each bucket of each column.
#pragma once

#include <vector>

#include "core/data/buckets.h"
#include "core/data/fixed_point.h"

namespace cartreg {

struct BucketSums {
  // Those of no rows.
  BucketSums(const FixedPoint& own_scale, Index width)
      : scale(own_scale),
        cells(std::size_t{width} * kBuckets * scale.cells_per_bucket(),
              Lanes{}),
        finer(width) {}

  std::size_t stride() const { return finer.size() * kBuckets; }

  // Takes away those of some of its rows, on the same scale. Finer sums that
  // they lack are dropped.
  void subtract(const BucketSums& some) {
    const auto take = [](Buffer<Lanes>& from, const Buffer<Lanes>& taken) {
      Lanes* cell = from.data();
      for (const Lanes& part : taken) *cell++ -= part;
    };
    take(cells, some.cells);
    for (std::size_t j = 0; j < finer.size(); ++j) {
      if (some.finer[j].empty()) finer[j] = Buffer<Lanes>();
      take(finer[j], some.finer[j]);
    }
  }

  FixedPoint scale;
  // At (place * planes + plane) * stride() + column * kBuckets + bucket.
  Buffer<Lanes> cells;
  // The same for each level of a category that has too many for buckets, and
  // for each slice of a number whose buckets are mostly open.
  std::vector<Buffer<Lanes>> finer;
};

}  // namespace cartreg
