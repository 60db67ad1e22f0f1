// The numbers that every layer uses.
#pragma once

#include <cstdint>
#include <limits>

namespace cartreg {

// A row, position or node number, counted from 0.
using Index = std::uint32_t;

inline constexpr Index kUnlimited = std::numeric_limits<Index>::max();
inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
inline constexpr double kEpsilon = std::numeric_limits<double>::epsilon();

}  // namespace cartreg
