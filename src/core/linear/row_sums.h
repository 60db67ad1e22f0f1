// The sums of products from which a child's equation is found.
#pragma once

#include <array>

#include "core/linear/terms.h"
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

// Measured from the first row, sums keep their precision, and a column that is
// constant has exactly none.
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
    if (n++ == 0) {
      origin_ = z;
      origin_[0][0] = 0;
    }
    const double w = values.weight(i);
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

  void add(const RowSums& other) {
    if (other.n == 0) return;
    if (n == 0) origin_ = other.origin_;
    n += other.n;
    Pairs shift;
    Pairs sums;
#pragma GCC unroll 8
    for (Index p = 0; p < kPairs; ++p) {
      shift[p] = other.origin_[p] - origin_[p];
      sums[p] = Pair{other.at(2 * p, 0), other.at(2 * p + 1, 0)};
    }
    const double w = other.weight();
#pragma GCC unroll 8
    for (Index a = 0; a < kWidth; ++a) {
      const double moved = shift[a / 2][a % 2];
      const double sum = sums[a / 2][a % 2] + w * moved;
#pragma GCC unroll 8
      for (Index p = 0; p <= a / 2; ++p) {
        products_[start(a) + p] +=
            other.products_[start(a) + p] + moved * sums[p] + sum * shift[p];
      }
    }
  }

 private:
  static constexpr Index kPairs = kWidth / 2;

  // Row a of the triangle takes a / 2 + 1 pairs.
  static constexpr Index start(Index a) { return (a + 1) * (a + 1) / 4; }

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
