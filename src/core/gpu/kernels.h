// The kernels, and the records that they share with the processor. Each record
// has a twin in kernels.cpp, with the same members in the same order.
#pragma once

#include <string>

#include "core/data/table.h"

namespace cartreg::gpu {

inline constexpr Index kMostItems = 256;  // in a work-group
inline constexpr Index kTileRows = 8192;
inline constexpr Index kTileWords = kTileRows / 32;  // at a bit for each row
inline constexpr Index kNone = 0xFFFFFFFF;

inline Index tiles_in(Index rows) { return (rows + kTileRows - 1) / kTileRows; }

// What one work-group takes: up to `kTileRows` neighbouring positions of one
// node. Each launch covers the tiles of many jobs, so none is made per node.
struct Tile {
  Index job;
  Index first;
  Index n;
};

// A tile's responses and weights.
struct Extent {
  double weight;
  double sum;  // of w y
  double lowest;
  double highest;
  double lightest;
  double faintest;  // the least w y above 0
};

// The same about its node's centre, as in `Totals`.
struct Spread {
  double sum;
  double squares;
  double absolute;
};

// Neighbouring columns that one work-group sums.
struct Band {
  Index first;
  Index columns;
  Index is_local;  // whether their cells fit in local memory
};

// A node's fixed point: the powers of two that its sums count.
struct Quanta {
  double centre;
  std::int32_t residual;
  std::int32_t weight;
  std::int32_t response;
  std::int32_t unused = 0;
};

// Which rows to mark: those whose cell is flagged, or else those that go left.
struct Test {
  double threshold;
  Index column;
  Index flags;  // where the column's start, or `kNone` to use the threshold
  Index missing_left;
  Index unused = 0;
};

// Where a tile's marked rows go, and where the others.
struct Places {
  Index marked;
  Index unmarked;
};

// In OpenCL C 1.2.
std::string kernel_source();

}  // namespace cartreg::gpu
