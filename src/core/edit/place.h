// Makes a split of a node's rows from a condition that the user wrote.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "core/search/settings.h"
#include "core/util/workers.h"

namespace cartreg {

// A node of a given tree, with the rows of the sample that reach it.
struct NodeSite {
  const Tree& tree;
  Index node;
  const Sample& sample;
  const Settings& settings;
  Rows rows;
  Bounds bounds;
};

struct GivenSplit {
  Index column;
  // The column's values. A level that the fit never saw is 0 here, although it
  // is missing in the sample.
  const double* values;
  Index labels;  // how many levels it has, ordered or not
  bool is_open;  // whether the column's best split is wanted
  // The first side has these levels, or else the values up to the threshold.
  std::vector<int> levels;
  double threshold;
  std::optional<bool> missing_first;
};

struct PlacedSplit {
  enum class Fault : std::uint8_t { kNone, kNoSplit, kEmptyChild, kDisorder };

  Fault fault = Fault::kNone;
  Split split;
  std::array<Rows, 2> sides;
  std::array<double, 2> values{};
  bool keeps_rows = false;  // every row goes the way that it went
  // Missing values go otherwise than to the larger child, so rules must say so.
  bool names_missing = false;
};

// What the user left open is taken from the node's own split, if that divides
// its values alike, and is otherwise settled as in growing.
PlacedSplit place_split(const NodeSite& site, const GivenSplit& given,
                        const Workers& workers);

}  // namespace cartreg
