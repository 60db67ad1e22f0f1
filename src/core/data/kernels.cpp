// A wide kernel takes whole words of 64 rows, and the portable one the rest.
#include "core/data/kernels.h"

#include <cstring>

#include "core/util/pair.h"

#if defined(CARTREG_X86) && !defined(SIMDE_VERSION)
#include <immintrin.h>
#endif

namespace cartreg {
namespace {

// Where `split()` reads and writes next.
struct Streams {
  const char* from;
  char* left;
  char* right;
};

#ifdef CARTREG_X86
// NOLINTBEGIN(portability-simd-intrinsics)

// Masks of every lane. The forms without a mask draw false warnings from
// GCC 12.
constexpr std::uint8_t kEight = 0xFF;
constexpr std::uint16_t kSixteen = 0xFFFF;

CARTREG_AVX2 inline __m256i load_256(const void* from) {
  return _mm256_loadu_si256(static_cast<const __m256i*>(from));
}
CARTREG_AVX2 inline void store_256(void* to, __m256i value) {
  _mm256_storeu_si256(static_cast<__m256i*>(to), value);
}
CARTREG_AVX2 inline __m256i load_twice(const std::uint8_t* from) {
  return _mm256_broadcastsi128_si256(
      _mm_loadu_si128(reinterpret_cast<const __m128i*>(from)));
}

CARTREG_AVX2 inline void store_cells(std::uint16_t* to, __m128i a, __m128i b) {
  _mm_storeu_si128(reinterpret_cast<__m128i*>(to), _mm_packus_epi32(a, b));
}

CARTREG_AVX2 inline __m128i four_cells(const double* x, Grid grid) {
  const __m256d place = _mm256_mul_pd(
      _mm256_sub_pd(_mm256_loadu_pd(x), _mm256_set1_pd(grid.origin)),
      _mm256_set1_pd(grid.stretch));
  const __m256d above = _mm256_max_pd(place, _mm256_setzero_pd());
  return _mm256_cvttpd_epi32(_mm256_min_pd(above, _mm256_set1_pd(grid.last)));
}

CARTREG_AVX2 void find_cells_avx2(const double* x, std::size_t n, Grid grid,
                                  std::uint16_t* cells) {
  for (std::size_t i = 0; i < n; i += 8)
    store_cells(cells + i, four_cells(x + i, grid),
                four_cells(x + i + 4, grid));
}

CARTREG_AVX512 void find_cells_avx512(const double* x, std::size_t n, Grid grid,
                                      std::uint16_t* cells) {
  for (std::size_t i = 0; i < n; i += 8) {
    const __m512d place = _mm512_mul_pd(
        _mm512_sub_pd(_mm512_loadu_pd(x + i), _mm512_set1_pd(grid.origin)),
        _mm512_set1_pd(grid.stretch));
    const __m512d above =
        _mm512_maskz_max_pd(kEight, place, _mm512_setzero_pd());
    const __m256i cell = _mm512_maskz_cvttpd_epi32(
        kEight, _mm512_maskz_min_pd(kEight, above, _mm512_set1_pd(grid.last)));
    store_cells(cells + i, _mm256_castsi256_si128(cell),
                _mm256_extracti128_si256(cell, 1));
  }
}

// The buckets of 16 rows, as 16-bit numbers. `pick` takes a row's to the foot
// of its pack, and clears the rest.
CARTREG_AVX2 inline __m256i sixteen_buckets(const Pack* packs, __m256i pick) {
  const __m256i a = _mm256_shuffle_epi8(load_256(packs), pick);
  const __m256i b = _mm256_shuffle_epi8(load_256(packs + 4), pick);
  const __m256i c = _mm256_shuffle_epi8(load_256(packs + 8), pick);
  const __m256i d = _mm256_shuffle_epi8(load_256(packs + 12), pick);
  return _mm256_packus_epi32(_mm256_packus_epi32(a, b),
                             _mm256_packus_epi32(c, d));
}

CARTREG_AVX2 void find_rows_avx2(const Pack* packs, std::size_t n, Index slot,
                                 const BucketSet& set, Word* bits) {
  const std::int64_t first = -256 + std::int64_t{slot};
  const __m256i pick = _mm256_setr_epi64x(first, first + 8, first, first + 8);
  const __m256i lower = load_twice(set.bits.data());
  const __m256i upper = load_twice(set.bits.data() + 16);
  const __m256i powers =
      _mm256_set1_epi64x(static_cast<std::int64_t>(0x8040201008040201));
  const __m256i nibble = _mm256_set1_epi8(15);
  for (std::size_t i = 0; i < n; i += 32) {
    // Packing works within halves, which leaves them alternate pairs of rows.
    const __m256i mixed =
        _mm256_packus_epi16(sixteen_buckets(packs + i, pick),
                            sixteen_buckets(packs + i + 16, pick));
    const __m128i even = _mm256_castsi256_si128(mixed);
    const __m128i odd = _mm256_extracti128_si256(mixed, 1);
    const __m256i bucket = _mm256_set_m128i(_mm_unpackhi_epi16(even, odd),
                                            _mm_unpacklo_epi16(even, odd));
    const __m256i at = _mm256_and_si256(_mm256_srli_epi16(bucket, 3), nibble);
    const __m256i byte = _mm256_blendv_epi8(
        _mm256_shuffle_epi8(lower, at), _mm256_shuffle_epi8(upper, at), bucket);
    const __m256i bit =
        _mm256_shuffle_epi8(powers, _mm256_and_si256(bucket, nibble));
    const int found = _mm256_movemask_epi8(
        _mm256_cmpeq_epi8(_mm256_and_si256(byte, bit), bit));
    std::memcpy(reinterpret_cast<char*>(bits) + i / 8, &found, 4);
  }
}

CARTREG_AVX512 void find_rows_avx512(const Pack* packs, std::size_t n,
                                     Index slot, const BucketSet& set,
                                     Word* bits) {
  const __m512i halves =
      _mm512_add_epi32(_mm512_set_epi32(30, 28, 26, 24, 22, 20, 18, 16, 14, 12,
                                        10, 8, 6, 4, 2, 0),
                       _mm512_set1_epi32(static_cast<int>(slot / 4)));
  const __m512i shift = _mm512_set1_epi32(static_cast<int>(slot % 4 * 8));
  // Twice over, as a fourth bit of the index comes from the next slot.
  const __m512i words =
      _mm512_maskz_broadcast_i64x4(kEight, load_256(set.bits.data()));
  for (std::size_t i = 0; i < n; i += 16) {
    const __m512i bucket = _mm512_maskz_srlv_epi32(
        kSixteen,
        _mm512_permutex2var_epi32(_mm512_loadu_si512(packs + i), halves,
                                  _mm512_loadu_si512(packs + i + 8)),
        shift);
    const __m512i word = _mm512_maskz_permutexvar_epi32(
        kSixteen, _mm512_maskz_srli_epi32(kSixteen, bucket, 5), words);
    const std::uint16_t found = _mm512_test_epi32_mask(
        _mm512_maskz_rorv_epi32(kSixteen, word, bucket), _mm512_set1_epi32(1));
    std::memcpy(reinterpret_cast<char*>(bits) + i / 8, &found, 2);
  }
}

// For each set of a vector's items, the order of its eight parts that brings
// them to the front.
template <std::size_t Size>
struct Compressions {
  static constexpr unsigned kItems = 32 / Size;
  alignas(32) std::uint32_t of[1 << kItems][8]{};

  constexpr Compressions() {
    for (unsigned set = 0; set < 1 << kItems; ++set) {
      for (unsigned part = 0, used = 0; part < 8; ++part) {
        if ((set >> (part * 4 / Size) & 1) != 0) of[set][used++] = part;
      }
    }
  }
};

template <std::size_t Size>
CARTREG_AVX2 Streams split_avx2(Streams at, std::size_t n, const Word* bits) {
  static constexpr Compressions<Size> kOrders;
  constexpr unsigned kItems = 32 / Size;
  constexpr unsigned kAll = (1 << kItems) - 1;
  auto [from, left, right] = at;
  for (const Word* end = bits + n / 64; bits != end; ++bits) {
    Word word = *bits;
    for (unsigned k = 0; k < 64; k += kItems, word >>= kItems, from += 32) {
      const unsigned set = word & kAll;
      const __m256i items = load_256(from);
      store_256(left,
                _mm256_permutevar8x32_epi32(items, load_256(kOrders.of[set])));
      store_256(right, _mm256_permutevar8x32_epi32(
                           items, load_256(kOrders.of[set ^ kAll])));
      const std::size_t bytes = Size * __builtin_popcount(set);
      left += bytes;
      right += 32 - bytes;
    }
  }
  return {from, left, right};
}

template <std::size_t Size>
CARTREG_AVX512 inline __m512i compress(unsigned set, __m512i items) {
  return Size == 8 ? _mm512_maskz_compress_epi64(set, items)
                   : _mm512_maskz_compress_epi32(set, items);
}

// Compressing straight to memory is very slow on some processors.
template <std::size_t Size>
CARTREG_AVX512 Streams split_avx512(Streams at, std::size_t n,
                                    const Word* bits) {
  constexpr unsigned kItems = 64 / Size;
  auto [from, left, right] = at;
  for (std::size_t i = 0; i < n; i += kItems, from += 64) {
    const unsigned set = bits[i / 64] >> (i % 64) & ((1 << kItems) - 1);
    const __m512i items = _mm512_loadu_si512(from);
    _mm512_storeu_si512(left, compress<Size>(set, items));
    _mm512_storeu_si512(right, compress<Size>(~set, items));
    const std::size_t bytes = Size * __builtin_popcount(set);
    left += bytes;
    right += 64 - bytes;
  }
  return {from, left, right};
}

// NOLINTEND(portability-simd-intrinsics)
#endif

// The rows that are for a wide kernel.
std::size_t wide_rows(VectorSet set, std::size_t n) {
  return set == VectorSet::kPortable ? 0 : n - n % 64;
}

}  // namespace

void Kernels::find_cells(const double* x, std::size_t n, Grid grid,
                         std::uint16_t* cells) const {
  const std::size_t wide = wide_rows(set_, n);
#ifdef CARTREG_X86
  if (set_ == VectorSet::kAvx2) find_cells_avx2(x, wide, grid, cells);
  if (set_ == VectorSet::kAvx512) find_cells_avx512(x, wide, grid, cells);
#endif
  std::size_t i = wide;
  for (; i + 1 < n; i += 2) {
    const Pair place = (load_pair(x + i) - grid.origin) * grid.stretch;
    const Pair cell =
        lesser(greater(place, Pair{}), Pair{grid.last, grid.last});
    cells[i] = static_cast<int>(cell[0]);
    cells[i + 1] = static_cast<int>(cell[1]);
  }
  if (i < n) cells[i] = grid.cell(x[i]);
}

void Kernels::find_rows(const Pack* packs, std::size_t n, Index slot,
                        const BucketSet& set, Word* bits) const {
  const std::size_t wide = wide_rows(set_, n);
#ifdef CARTREG_X86
  if (set_ == VectorSet::kAvx2) find_rows_avx2(packs, wide, slot, set, bits);
  if (set_ == VectorSet::kAvx512)
    find_rows_avx512(packs, wide, slot, set, bits);
#endif
  const std::uint8_t* has = set.has.data();
  for (std::size_t first = wide; first < n; first += 64) {
    const Pack* own = packs + first;
    const auto two = [=](std::size_t i) {
      return has[own[i][slot]] + Word{2} * has[own[i + 1][slot]];
    };
    const std::size_t count = std::min<std::size_t>(n - first, 64);
    Word word = 0;
    std::size_t i = 0;
    for (; i + 8 <= count; i += 8)
      word |= (two(i) + 4 * two(i + 2) + 16 * (two(i + 4) + 4 * two(i + 6)))
              << i;
    for (; i < count; ++i) word |= Word{has[own[i][slot]]} << i;
    bits[first / 64] = word;
  }
}

template <std::size_t Size>
void Kernels::split(const void* items, std::size_t n, const Word* bits,
                    void* left, void* right) const {
  Streams at{static_cast<const char*>(items), static_cast<char*>(left),
             static_cast<char*>(right)};
  const std::size_t wide = wide_rows(set_, n);
#ifdef CARTREG_X86
  if (set_ == VectorSet::kAvx2) at = split_avx2<Size>(at, wide, bits);
  if (set_ == VectorSet::kAvx512) at = split_avx512<Size>(at, wide, bits);
#endif
  auto [from, to_left, to_right] = at;
  // Writing to both places costs less than a branch that cannot be predicted.
  for (std::size_t first = wide; first < n; first += 64) {
    Word word = bits[first / 64];
    const std::size_t count = std::min<std::size_t>(n - first, 64);
    std::size_t lefts = 0;
#pragma GCC unroll 4
    for (std::size_t k = 0; k < count; ++k, word >>= 1) {
      std::array<char, Size> item;
      std::memcpy(&item, from + Size * k, Size);
      std::memcpy(to_left + Size * lefts, &item, Size);
      std::memcpy(to_right + Size * (k - lefts), &item, Size);
      lefts += word & 1;
    }
    from += Size * count;
    to_left += Size * lefts;
    to_right += Size * (count - lefts);
  }
}

template void Kernels::split<4>(const void*, std::size_t, const Word*, void*,
                                void*) const;
template void Kernels::split<8>(const void*, std::size_t, const Word*, void*,
                                void*) const;

}  // namespace cartreg
