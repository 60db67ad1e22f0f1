#include "core/tree/cut_point.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>

namespace cartreg {
namespace {

// The last power of ten that a double holds exactly.
constexpr int kExactPowers = 22;

// The first of x's roundings to 1, 2, ... significant digits that lies strictly
// between the limits. For numbers too small to round by exact arithmetic.
double fewest_digits(double x, double lower, double upper) {
  std::array<char, 32> text{};
  for (int decimals = 0; decimals < 16; ++decimals) {
    std::snprintf(text.data(), text.size(), "%.*e", decimals, x);
    const double cut = std::strtod(text.data(), nullptr);
    if (lower < cut && cut < upper) return cut;
  }
  return x;
}

}  // namespace

double cut_point(double lower, double upper, Scale scale, int digits) {
  if (std::isinf(lower) || std::isinf(upper)) return lower + 0.0;
  const double middle = lower / 2 + upper / 2;
  if (scale == Scale::kWhole) {
    for (const double cut : {std::floor(middle), std::ceil(middle)}) {
      if (lower <= cut && cut < upper) return cut + 0.0;
    }
    digits = 1;
  }
  for (int zeros = std::min(-digits, kExactPowers); digits < 0 && zeros >= 0;
       --zeros) {
    const double step = std::pow(10.0, zeros);
    for (const double steps :
         {std::nearbyint(middle / step), std::floor(middle / step)}) {
      if (lower <= steps * step && steps * step < upper)
        return steps * step + 0.0;
    }
  }
  if (!(lower < middle && middle < upper)) return lower + 0.0;

  double power = 1;
  for (int decimals = 0; decimals <= kExactPowers; ++decimals, power *= 10) {
    if (decimals < std::min(digits, kExactPowers)) continue;
    const double whole = std::nearbyint(middle * power);
    if (std::abs(whole) >= 0x1p53) return middle;
    // R reads a decimal by this very division, so the printed cut and the
    // stored one are the same number. Adding 0 turns -0 into 0.
    const auto cut =
        static_cast<double>(static_cast<long double>(whole) / power);
    if (lower < cut && cut < upper) return cut + 0.0;
  }
  return fewest_digits(middle, lower, upper);
}

}  // namespace cartreg
