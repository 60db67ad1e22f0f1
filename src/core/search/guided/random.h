// A stream of pseudo-random numbers that is the same on every platform.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "core/data/table.h"

namespace cartreg {

// SplitMix64. Each task takes a stream of its own, so threads change nothing.
class Random {
 public:
  explicit Random(std::uint64_t stream) : state_(stream) { state_ = bits(); }

  std::uint64_t bits() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }
  Index below(std::size_t n) {
    return static_cast<Index>(((bits() >> 32) * n) >> 32);
  }
  double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }

  // Makes the first `count` items a random choice of them all.
  template <class T>
  void draw(std::vector<T>& items, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i)
      std::swap(items[i], items[i + below(items.size() - i)]);
  }

 private:
  std::uint64_t state_;
};

}  // namespace cartreg
