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
        keyed(width) {}

  std::size_t stride() const { return keyed.size() * kBuckets; }

  // Takes away those of some of its rows, on the same scale.
  void subtract(const BucketSums& some) {
    const auto take = [](Buffer<Lanes>& from, const Buffer<Lanes>& taken) {
      Lanes* cell = from.data();
      for (const Lanes& part : taken) *cell++ -= part;
    };
    take(cells, some.cells);
    for (std::size_t j = 0; j < keyed.size(); ++j)
      take(keyed[j], some.keyed[j]);
  }

  FixedPoint scale;
  // At (place * planes + plane) * stride() + column * kBuckets + bucket.
  Buffer<Lanes> cells;
  // For the few columns that need more cells than a byte can name: a category
  // of many levels, or a number whose buckets are sliced.
  std::vector<Buffer<Lanes>> keyed;
};

}  // namespace cartreg
