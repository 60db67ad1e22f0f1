// A node's rows in memory, with their buckets.
#pragma once

#include <utility>

#include "core/data/buckets.h"

namespace cartreg {

struct BucketedRows {
  NodeRows rows;
  const Buckets& buckets;
  const Packs& tree_packs;
  Index first;  // its place in those
  Kernels kernels;

  const Pack* packs(Index pack) const {
    return tree_packs[pack].data() + first;
  }
  const Pack* packs_of(Index j) const { return packs(buckets.pack_of(j)); }

  // Sets a bit for each of n rows from `start`, if its bucket in column j is in
  // the set.
  void find(Index j, const BucketSet& set, Index start, Index n,
            Word* bits) const {
    kernels.find_rows(packs_of(j) + start, n, buckets.slot_of(j), set, bits);
  }
  Buffer<Word> find(Index j, const BucketSet& set) const {
    Buffer<Word> bits(words_for(rows.n));
    find(j, set, 0, rows.n, bits.data());
    return bits;
  }

  // The slices in column j of the rows at n positions.
  void find_slices(Index j, const Slicings& slicings, const Index* positions,
                   Index n, Index* slices) const {
    const Pack* own = packs_of(j);
    const Index slot = buckets.slot_of(j);
    const Index* row = rows.row;
    const std::uint16_t* cells = buckets.cells(j);
    for (Index k = 0; k < n; ++k) slices[k] = cells[row[positions[k]]];
    for (Index k = 0; k < n; ++k)
      slices[k] = slicings[own[positions[k]][slot]].slice(slices[k]);
  }
};

inline constexpr Index kMarkedAtOnce = 1024;

// Calls visit(positions, count) on the marked rows, some at a time. What is far
// apart in memory is fetched much faster in a loop of its own.
template <class Visit>
void each_marked(const Word* marked, Index rows, Visit&& visit) {
  std::array<Index, kMarkedAtOnce> positions;
  Index count = 0;
  for (Index first = 0; first < rows; first += 64) {
    for (Word word = *marked++; word != 0; word &= word - 1)
      positions[count++] = first + __builtin_ctzll(word);
    if (count + 64 > kMarkedAtOnce || first + 64 >= rows)
      visit(positions.data(), std::exchange(count, 0));
  }
}

}  // namespace cartreg
