#pragma once

#include <algorithm>
#include <cstdint>

#include "core/data/table.h"
#include "core/util/buffer.h"

namespace cartreg {

// Which of a node's rows go left.
struct Sides {
  Buffer<std::uint8_t> left;  // 1 or 0, by position
  Index left_count = 0;

  Index size() const { return static_cast<Index>(left.size()); }

  // Moves the items of the left rows to the front, keeping both groups in
  // order.
  template <class T>
  void partition(T* items) const {
    const Index n = size();
    const std::uint8_t* goes_left = left.data();
    Scratch<T> spare(n - left_count + 1);
    T* to_left = items;
    T* to_right = spare.data();
    // Writing to both places costs less than a branch that cannot be predicted.
    for (Index i = 0; i < n; ++i) {
      const T item = items[i];
      const std::size_t side = goes_left[i];
      *to_left = item;
      *to_right = item;
      to_left += side;
      to_right += 1 - side;
    }
    std::copy(spare.data(), to_right, to_left);
  }
};

}  // namespace cartreg
