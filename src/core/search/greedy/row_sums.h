// The sums of products from which a child's equation is found.
#pragma once

#include <algorithm>
#include <array>

#include "core/leaf/terms.h"
#include "core/util/pair.h"

namespace cartreg {

// A row is 1, the parent's terms, the column being split, and the response.
inline constexpr Index kWidth = kMostTerms + 3;
inline constexpr Index kResponse = kWidth - 1;
using Row = std::array<double, kWidth>;

using Pairs = std::array<Pair, kWidth / 2>;

// Where a node's rows are read from, for the splits on one column.
struct RowValues {
  // A row's terms, then its response. They share a line of the cache.
  using Shared = std::array<double, kMostTerms + 1>;
  static_assert(kMostTerms == 5, "read() spells them out");

  const Shared* shared;
  const double* extra;  // the column being split, or null if it is no new term
  const double* w;      // null when every weight is 1

  double weight(Index i) const { return w != nullptr ? w[i] : 1.0; }
  Pairs read(Index i) const {
    const double* z = shared[i].data();
    return {Pair{1, z[0]}, load_pair(z + 1), load_pair(z + 3),
            Pair{extra != nullptr ? extra[i] : 0, z[5]}};
  }
};

// Measured from one of their own rows, sums keep their precision, and a column
// that is constant has exactly none. That row is the first, until a far heavier
// one comes, whose distance from it would swamp the others' spread.
class RowSums {
 public:
  Index n = 0;

  // For b <= a.
  double at(Index a, Index b) const {
    return products_[start(a) + b / 2][b % 2];
  }
  double weight() const { return at(0, 0); }
  double origin(Index a) const { return origin_[a / 2][a % 2]; }

  // The lower triangle.
  std::array<Row, kWidth> products() const {
    std::array<Row, kWidth> all;
#pragma GCC unroll 8
    for (Index a = 0; a < kWidth; ++a) {
#pragma GCC unroll 8
      for (Index b = 0; b <= a; ++b) all[a][b] = at(a, b);
    }
    return all;
  }

  // Adds the row at position i.
  [[gnu::always_inline]] void add(const RowValues& values, Index i) {
    Pairs z = values.read(i);
    const double w = values.weight(i);
    if (w > kFarHeavier * weight()) move_origin(values.read(i));
    ++n;
#pragma GCC unroll 8
    for (Index p = 0; p < kPairs; ++p) z[p] -= origin_[p];
#pragma GCC unroll 8
    for (Index a = 0; a < kWidth; ++a) {
      const double weighted = (w * z[a / 2])[a % 2];
#pragma GCC unroll 8
      for (Index p = 0; p <= a / 2; ++p)
        products_[start(a) + p] += weighted * z[p];
    }
  }

  // Gives empty sums the rows at position(0) .. position(count - 1). A few rows
  // of the triangle at a time fit in the registers.
  template <class Position>
  void set(const RowValues& values, Index count, const Position& position) {
    Index heaviest = position(0);
    for (Index k = 1; values.w != nullptr && k < count; ++k) {
      if (values.w[position(k)] > values.w[heaviest]) heaviest = position(k);
    }
    move_origin(values.read(heaviest));
    n = count;
    const Pairs origin = origin_;
    std::array<Pairs, kBatch> z;
    std::array<Pairs, kBatch> weighted;
    for (Index first = 0; first < count; first += kBatch) {
      const Index size = std::min(kBatch, count - first);
      for (Index k = 0; k < size; ++k) {
        const Index i = position(first + k);
        const Pairs row = values.read(i);
#pragma GCC unroll 8
        for (Index p = 0; p < kPairs; ++p) z[k][p] = row[p] - origin[p];
        if (values.w == nullptr) continue;
#pragma GCC unroll 8
        for (Index p = 0; p < kPairs; ++p)
          weighted[k][p] = values.w[i] * z[k][p];
      }
      const Pairs* factors = (values.w != nullptr ? weighted : z).data();
      add_products<0, 6>(factors, z.data(), size);
      add_products<6, kWidth>(factors, z.data(), size);
    }
  }

  void add(const RowSums& other);

 private:
  static constexpr Index kPairs = kWidth / 2;
  static constexpr Index kBatch = 64;
  static constexpr double kFarHeavier = 64;

  void move_origin(const Pairs& row);
  void add_shifted(const RowSums& other);

  // Row a of the triangle takes a / 2 + 1 pairs.
  static constexpr Index start(Index a) { return (a + 1) * (a + 1) / 4; }

  template <Index First, Index Last>
  void add_products(const Pairs* weighted, const Pairs* z, Index count) {
    std::array<Pair, start(Last) - start(First)> sums;
#pragma GCC unroll 16
    for (Index k = 0; k < sums.size(); ++k)
      sums[k] = products_[start(First) + k];
    for (Index i = 0; i < count; ++i) {
#pragma GCC unroll 8
      for (Index a = First; a < Last; ++a) {
        const double factor = weighted[i][a / 2][a % 2];
#pragma GCC unroll 8
        for (Index p = 0; p <= a / 2; ++p)
          sums[start(a) - start(First) + p] += factor * z[i][p];
      }
    }
#pragma GCC unroll 16
    for (Index k = 0; k < sums.size(); ++k)
      products_[start(First) + k] = sums[k];
  }

  Pairs origin_{};
  std::array<Pair, (kWidth + 1) * (kWidth + 1) / 4> products_{};
};

// Takes column k out of the later ones in a lower triangle of products.
[[gnu::always_inline]] inline void sweep_out(std::array<Row, kWidth>& rest,
                                             Index k, double inverse) {
#pragma GCC unroll 8
  for (Index a = k + 1; a < kWidth; ++a) {
#pragma GCC unroll 8
    for (Index b = k + 1; b <= a; ++b)
      rest[a][b] -= rest[a][k] * inverse * rest[b][k];
  }
}

}  // namespace cartreg
