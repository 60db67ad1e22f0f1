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
inline constexpr Index kWhole = kNone - 1;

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
struct FixedPointScale {
  double centre;
  std::int32_t residual;
  std::int32_t weight;
  std::int32_t extra;
  std::int32_t unused = 0;
};

// Where a cell's sums lie, in words: see bucket_cells.h.
struct Words {
  Index limbs;  // in a sum of residuals or weights
  Index extra_at;
  Index per_class;  // from one class's extra sum to the next, or 0
  Index all;
};

// Which of a node's rows pass: those at or below a threshold, or those of some
// cells of a column and of some parts of cells.
struct Test {
  double threshold;
  Index column;
  Index routes;  // where the column's start, or `kNone` to use the threshold
  Index missing_left;
  Index parts;  // in a cell that has them: a power of two
};

// Where a tile's marked rows go, and where the others.
struct Places {
  Index marked;
  Index unmarked;
};

// In OpenCL C 1.2.
std::string kernel_source();

}  // namespace cartreg::gpu
