// Items are dealt into equal slices of their range. Crowded slices are dealt
// again, and one insertion sort then orders what is nearly in order.
#include "core/util/sort_by_key.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

namespace cartreg {
namespace {

constexpr std::size_t kFew = 16;
constexpr std::size_t kMostSlices = 4096;
constexpr int kMostDeals = 4;

// Sorts `from` into `to`, which may be the same place.
void insertion_sort(const Keyed* from, Keyed* to, std::size_t n) {
  for (std::size_t i = 0; i < n; ++i) {
    const Keyed item = from[i];
    std::size_t at = i;
    for (; at > 0 && item.key < to[at - 1].key; --at) to[at] = to[at - 1];
    to[at] = item;
  }
}

// Where a key lies on the line that is sliced.
double as_it_is(double key) { return key; }

// A double's bits rise with its logarithm.
double by_bits(double key) {
  std::int64_t bits = 0;
  std::memcpy(&bits, &key, sizeof bits);
  return static_cast<double>(std::max<std::int64_t>(bits, 0));
}

template <double Place(double)>
void deal(Keyed* items, Keyed* spare, std::size_t n, int deals_left) {
  double lowest = items[0].key;
  double highest = lowest;
  for (std::size_t i = 1; i < n; ++i) {
    lowest = std::min(lowest, items[i].key);
    highest = std::max(highest, items[i].key);
  }
  if (lowest == highest) return;

  const std::size_t slices = std::min(2 * n, kMostSlices);
  const double origin = Place(lowest);
  const double stretch =
      static_cast<double>(slices - 1) / (Place(highest) - origin);
  if (deals_left == 0 || !std::isnormal(stretch)) {
    std::sort(items, items + n,
              [](const Keyed& a, const Keyed& b) { return a.key < b.key; });
    return;
  }
  const auto slice_of = [=](const Keyed& item) {
    return static_cast<int>((Place(item.key) - origin) * stretch);
  };

  std::array<Index, kMostSlices> next;
  std::fill_n(next.begin(), slices, 0);
  for (std::size_t i = 0; i < n; ++i) ++next[slice_of(items[i])];
  Index start = 0;
  Index most = 0;
  for (std::size_t s = 0; s < slices; ++s) {
    const Index count = next[s];
    most = std::max(most, count);
    next[s] = start;
    start += count;
  }
  for (std::size_t i = 0; i < n; ++i) {
    spare[next[slice_of(items[i])]++] = items[i];
  }
  start = 0;
  for (std::size_t s = 0; most > kFew && s < slices; start = next[s++]) {
    const Index count = next[s] - start;
    if (count > kFew)
      deal<Place>(spare + start, items + start, count, deals_left - 1);
  }
  insertion_sort(spare, items, n);
}

}  // namespace

void sort_by_key(Keyed* items, Keyed* spare, std::size_t n) {
  if (n <= kFew) {
    insertion_sort(items, items, n);
  } else {
    deal<as_it_is>(items, spare, n, kMostDeals);
  }
}

void sort_by_magnitude(Keyed* items, Keyed* spare, std::size_t n) {
  if (n > 0) deal<by_bits>(items, spare, n, kMostDeals);
}

}  // namespace cartreg
