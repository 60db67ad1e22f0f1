#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace cartreg {

// Asks for large pages, which spare fresh memory most of its page faults.
template <class T>
void use_large_pages([[maybe_unused]] T* first,
                     [[maybe_unused]] std::size_t n) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t kPage = std::size_t{1} << 21;
  void* start = first;
  std::size_t bytes = n * sizeof(T);
  if (bytes >= 2 * kPage && std::align(kPage, kPage, start, bytes) != nullptr)
    madvise(start, bytes - bytes % kPage, MADV_HUGEPAGE);
#endif
}

// Makes room for `n` items in an empty vector.
template <class T>
void reserve_large(std::vector<T>& items, std::size_t n) {
  items.reserve(n);
  use_large_pages(items.data(), n);
}

// An allocator that leaves plain values unset instead of zeroing them.
template <class T>
struct UnsetAllocator : std::allocator<T> {
  template <class U>
  struct rebind {
    using other = UnsetAllocator<U>;
  };

  T* allocate(std::size_t n) {
    T* first = std::allocator<T>::allocate(n);
    use_large_pages(first, n);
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

// The same within one call. Most nodes are tiny, and then it is on the stack.
template <class T>
class Scratch {
 public:
  explicit Scratch(std::size_t n) : many_(n > kFew ? n : 0) {}

  T* data() { return many_.empty() ? few_.data() : many_.data(); }

 private:
  static constexpr std::size_t kFew = 256;

  std::array<T, kFew> few_;
  Buffer<T> many_;
};

}  // namespace cartreg
