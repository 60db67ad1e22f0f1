// Vector instructions that are chosen at run time, so that the package builds
// at R's own flags and runs on any processor.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <string_view>

#if defined(__x86_64__) && !defined(CARTREG_X86)
#define CARTREG_X86 1
#define CARTREG_AVX2 __attribute__((target("avx2,popcnt")))
#define CARTREG_AVX512 __attribute__((target("avx512f,popcnt")))
#endif

// On Windows, GCC aligns the stack to 16 bytes, but spills wider vectors to it
// with moves that demand their own size (its bug 54412). These macros have the
// assembler write moves that do not.
#if defined(CARTREG_X86) && defined(_WIN32) && !defined(__clang__)
asm(".macro unalign aligned, unaligned\n"
    ".macro \\aligned operands:vararg\n"
    "\\unaligned \\operands\n"
    ".endm\n"
    ".endm\n"
    "unalign vmovaps, vmovups\n"
    "unalign vmovapd, vmovupd\n"
    "unalign vmovdqa, vmovdqu\n"
    "unalign vmovdqa32, vmovdqu32\n"
    "unalign vmovdqa64, vmovdqu64\n");
#endif

namespace cartreg {

enum class VectorSet : std::uint8_t { kPortable, kAvx2, kAvx512 };

// The widest that this processor has, and the environment allows.
inline VectorSet vector_set() {
  VectorSet widest = VectorSet::kPortable;
#ifdef CARTREG_X86
  if (__builtin_cpu_supports("avx2")) widest = VectorSet::kAvx2;
  if (__builtin_cpu_supports("avx512f")) widest = VectorSet::kAvx512;
#endif
  const char* given = std::getenv("CARTREG_SIMD");
  const std::string_view limit = given != nullptr ? given : "";
  if (limit == "portable") return VectorSet::kPortable;
  return limit == "avx2" ? std::min(widest, VectorSet::kAvx2) : widest;
}

}  // namespace cartreg
