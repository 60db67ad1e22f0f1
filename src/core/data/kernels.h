// The innermost loops over a large node's rows, for each set of vector
// instructions. Every set gives the same bits.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "core/util/simd.h"
#include "core/util/types.h"

namespace cartreg {

// A row's buckets in up to eight neighbouring columns. It moves as one word,
// and the histograms of one pack fit in the processor's first cache.
using Pack = std::array<std::uint8_t, 8>;

// A bit for each of 64 rows, from the lowest.
using Word = std::uint64_t;

inline std::size_t words_for(std::size_t rows) { return (rows + 63) / 64; }

// Calls visit(i) for each row whose bit is set.
template <class Visit>
void each_bit(const Word* bits, std::size_t rows, Visit&& visit) {
  for (Index first = 0; first < rows; first += 64) {
    for (Word word = *bits++; word != 0; word &= word - 1)
      visit(first + __builtin_ctzll(word));
  }
}

struct BucketSet {
  std::array<std::uint8_t, 256> has{};
  std::array<std::uint8_t, 32> bits{};  // the same

  void add(Index bucket) {
    has[bucket] = 1;
    bits[bucket / 8] |= 1 << (bucket % 8);
  }
};

// Equal cells of a range. What lies beyond it is in the first or the last.
struct Grid {
  double origin = 0;
  double stretch = 0;
  double last = 0;

  int cell(double x) const {
    const double place = (x - origin) * stretch;
    const double above = place > 0 ? place : 0;  // which takes NaN to 0
    return static_cast<int>(above < last ? above : last);
  }
};

class Kernels {
 public:
  // The most items that `split()` may write past the end of a side.
  static constexpr std::size_t kOverrun = 16;

  explicit Kernels(VectorSet set = vector_set()) : set_(set) {}

  // The grid has at most 65,536 cells.
  void find_cells(const double* x, std::size_t n, Grid grid,
                  std::uint16_t* cells) const;

  // Sets a bit for each row, if its bucket at `slot` is in the set.
  void find_rows(const Pack* packs, std::size_t n, Index slot,
                 const BucketSet& set, Word* bits) const;

  // Copies items of `Size` bytes (4 or 8), in order: to `left` if their bit is
  // set, and else to `right`. `left` may be `items`, and then has no overrun.
  template <std::size_t Size>
  void split(const void* items, std::size_t n, const Word* bits, void* left,
             void* right) const;

 private:
  VectorSet set_;
};

}  // namespace cartreg
