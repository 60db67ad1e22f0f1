// Two doubles that are added or compared at once. GCC and Clang have such
// vector types on every processor, with no flag needed.
#pragma once

#include <cstring>

namespace cartreg {

using Pair = double __attribute__((vector_size(16)));

inline Pair load_pair(const double* values) {
  Pair pair;
  std::memcpy(&pair, values, sizeof pair);
  return pair;
}

inline Pair lesser(Pair a, Pair b) { return a < b ? a : b; }
inline Pair greater(Pair a, Pair b) { return a > b ? a : b; }
inline double both(Pair pair) { return pair[0] + pair[1]; }

}  // namespace cartreg
