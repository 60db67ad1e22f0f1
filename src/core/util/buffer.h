#pragma once

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace cartreg {

// An allocator that leaves plain values unset instead of zeroing them.
template <class T>
struct UnsetAllocator : std::allocator<T> {
  template <class U>
  struct rebind {
    using other = UnsetAllocator<U>;
  };

  // Large pages spare a large buffer most of its page faults.
  T* allocate(std::size_t n) {
    T* first = std::allocator<T>::allocate(n);
#ifdef MADV_HUGEPAGE
    constexpr std::size_t kPage = std::size_t{1} << 21;
    void* start = first;
    std::size_t bytes = n * sizeof(T);
    if (bytes >= 2 * kPage && std::align(kPage, kPage, start, bytes) != nullptr)
      madvise(start, bytes - bytes % kPage, MADV_HUGEPAGE);
#endif
    return first;
  }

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
