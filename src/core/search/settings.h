#pragma once

#include <cstdint>
#include <limits>

#include "core/data/table.h"

namespace cartreg {

enum class Criterion : std::uint8_t { kSquared, kAbsolute, kPoisson };

inline constexpr Index kUnlimited = std::numeric_limits<Index>::max();

// How one tree is grown.
struct Settings {
  Criterion criterion = Criterion::kSquared;
  Index min_split = 2;
  Index min_leaf = 1;
  Index max_depth = kUnlimited;
  Index max_leaves = kUnlimited;
  int digits = 2;
  bool linear = false;

  // For tests of the two search paths. 0: sort at the root. k > 0: search every
  // node by at most k buckets. Negative: whichever is faster at each node.
  int buckets = -1;

  bool may_split(Index rows, Index depth) const {
    return depth < max_depth && rows >= min_split && rows / 2 >= min_leaf;
  }
};

}  // namespace cartreg
