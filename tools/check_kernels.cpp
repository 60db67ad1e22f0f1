// Checks that every set of vector kernels gives the portable one's results. The
// instructions are emulated by SIMDe, so this runs on any processor.
//
//   g++ -std=c++17 -Isrc -Wno-psabi tools/check_kernels.cpp && ./a.out
#define SIMDE_ENABLE_NATIVE_ALIASES
#define SIMDE_NO_NATIVE
#include <simde/x86/avx512.h>

#include <cstdio>
#include <random>
#include <vector>

// Older versions of SIMDe lack these. The kernels' masks hold every lane.
#ifndef _mm512_maskz_cvttpd_epi32
#define _mm512_maskz_cvttpd_epi32(all, x)                             \
  _mm256_set_m128i(_mm256_cvttpd_epi32(_mm512_extractf64x4_pd(x, 1)), \
                   _mm256_cvttpd_epi32(_mm512_extractf64x4_pd(x, 0)))
#endif
#ifndef _mm512_maskz_srlv_epi32
#define _mm512_maskz_srlv_epi32(all, x, by) _mm512_srlv_epi32(x, by)
#endif
#ifndef _mm512_maskz_srli_epi32
#define _mm512_maskz_srli_epi32(all, x, by) _mm512_srli_epi32(x, by)
#endif

#define CARTREG_X86 1
#define CARTREG_AVX2
#define CARTREG_AVX512
#include "core/data/kernels.cpp"  // NOLINT(bugprone-suspicious-include)

namespace {

using namespace cartreg;

std::vector<std::uint16_t> cells(Kernels kernels, std::size_t n,
                                 std::mt19937_64 random) {
  const double odd[] = {kNaN, kInfinity, -kInfinity, 1e308, -1e308, -0.0};
  std::vector<double> x(n);
  for (double& value : x)
    value = random() % 8 == 0 ? odd[random() % 6] : (random() >> 11) * 0x1p-53;
  std::vector<std::uint16_t> found(n);
  const Grid grid = n % 5 == 0 ? Grid() : Grid{0.1, 8e4, 65535};
  kernels.find_cells(x.data(), n, grid, found.data());
  return found;
}

std::vector<Word> rows(Kernels kernels, std::size_t n, std::mt19937_64 random) {
  std::vector<Pack> packs(n);
  for (Pack& pack : packs) {
    for (std::uint8_t& bucket : pack) bucket = random();
  }
  BucketSet set;
  for (int k = 0; k < 150; ++k) set.add(random() % 256);
  std::vector<Word> bits(words_for(n));
  kernels.find_rows(packs.data(), n, n % 8, set, bits.data());
  return bits;
}

// Splits in place, as a fit does.
template <class T>
std::vector<T> moved(Kernels kernels, std::size_t n, std::mt19937_64 random) {
  std::vector<T> items(n);
  for (T& item : items) item = random();
  std::vector<Word> bits(words_for(n));
  for (Word& word : bits) word = n % 7 < 2 ? Word{0} - n % 7 : random();
  std::size_t rights = 0;
  for (std::size_t i = 0; i < n; ++i) rights += ~bits[i / 64] >> (i % 64) & 1;
  std::vector<T> right(rights + Kernels::kOverrun);
  kernels.split<sizeof(T)>(items.data(), n, bits.data(), items.data(),
                           right.data());
  std::copy_n(right.begin(), rights, items.end() - rights);
  return items;
}

}  // namespace

int main() {
  int failures = 0;
  for (const VectorSet set : {VectorSet::kAvx2, VectorSet::kAvx512}) {
    const auto check = [&](const char* name, auto run) {
      for (std::size_t n = 1; n < 700; ++n) {
        const std::mt19937_64 random(n);
        if (run(Kernels(set), n, random) ==
            run(Kernels(VectorSet::kPortable), n, random))
          continue;
        std::printf("%s: %s differs for %zu rows.\n",
                    set == VectorSet::kAvx2 ? "AVX2" : "AVX-512", name, n);
        ++failures;
        return;
      }
    };
    check("find_cells", cells);
    check("find_rows", rows);
    check("split<4>", moved<std::uint32_t>);
    check("split<8>", moved<std::uint64_t>);
  }
  if (failures == 0) std::printf("The vector kernels agree.\n");
  return failures;
}
