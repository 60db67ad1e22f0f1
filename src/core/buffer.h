#pragma once

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

namespace cartreg {

// An allocator that leaves plain values unset instead of zeroing them.
template <class T>
struct UnsetAllocator : std::allocator<T> {
  template <class U>
  struct rebind {
    using other = UnsetAllocator<U>;
  };

  template <class U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }

  template <class U, class... Args>
  void construct(U* place, Args&&... args) {
    ::new (static_cast<void*>(place)) U(std::forward<Args>(args)...);
  }
};

// Working memory whose every element is written before it is read.
template <class T>
using Buffer = std::vector<T, UnsetAllocator<T>>;

}  // namespace cartreg
