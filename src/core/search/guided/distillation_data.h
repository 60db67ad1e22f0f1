// The rows that a guided tree learns from: the real ones, then synthetic ones.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "core/data/sample.h"
#include "core/tree/tree.h"
#include "core/util/linear_algebra.h"

namespace cartreg {

using Positions = std::vector<Index>;  // of rows in the distillation data
using BinSet = std::uint64_t;          // a bit for each bin

inline constexpr Index kBins = 64;
inline constexpr Index kMissingBin = 63;
inline constexpr Index kRareBin = 62;  // of the levels beyond the commonest

inline bool holds(BinSet set, Index bin) { return ((set >> bin) & 1) != 0; }
inline BinSet only(Index bin) { return BinSet{1} << bin; }

// One column, in bins that hold about as many real rows each.
struct BinnedColumn {
  Index bin_of(double x) const;
  std::vector<int> codes_in(BinSet set) const;

  Scale scale = Scale::kNumber;
  bool category = false;
  bool regressor = false;        // the student may use its inputs
  std::vector<double> values;    // by position
  std::vector<double> distinct;  // among the real rows, ascending
  std::vector<double> edges;     // the upper limit of each bin but the last
  std::vector<Index> code_bins;  // by code
};

// What a term multiplies: a column's value within [-1, 1], or 1 in some bins.
struct Input {
  Index column;
  BinSet step = 0;
  double centre = 0;  // also stands in for a missing value
  double unit = 1;
};

struct DistillationData {
  // `digits` is that of the cuts.
  DistillationData(const Sample& sample, const Rows& rows, int digits,
                   Monitor& monitor);

  // Adds rows that each mix a real one with a neighbour, and have no label yet.
  // Columns count towards the distance by their `relevance`.
  void add_synthetic_rows(Index count, const std::vector<double>& relevance,
                          const Workers& workers);

  Index size() const { return static_cast<Index>(y.size()); }
  Index width() const { return static_cast<Index>(columns.size()); }
  const std::uint8_t* bins_of(Index position) const {
    return bins.data() + std::size_t{position} * columns.size();
  }

  double value(const Input& input, Index position) const {
    if (input.step != 0)
      return holds(input.step, bins_of(position)[input.column]) ? 1 : 0;
    const double x = columns[input.column].values[position];
    return std::isnan(x)
               ? 0
               : std::clamp((x - input.centre) * input.unit, -1.0, 1.0);
  }

  Index real;
  std::vector<BinnedColumn> columns;
  std::vector<std::uint8_t> bins;  // row by row
  // The slopes, and a step for each common level.
  std::vector<Input> inputs;
  // A response in working units is `centre + spread * y`, and a real row's
  // weight is `mean_weight * w`.
  std::vector<double> y;
  std::vector<double> w;
  double centre = 0;
  double spread = 1;
  double mean_weight = 1;
  double unit;      // the user's unit of the response
  Bounds possible;  // for a prediction
};

// Some inputs' values in some rows. A row is 1, the inputs, and the response.
class InputRows {
 public:
  InputRows() = default;
  InputRows(const DistillationData& data, const std::vector<Input>& inputs,
            const Positions& positions);

  Index length() const { return length_; }
  const double* operator[](Index i) const {
    return values_.data() + std::size_t{i} * length_;
  }
  double* operator[](Index i) {
    return values_.data() + std::size_t{i} * length_;
  }

 private:
  Index length_ = 0;
  Buffer<double> values_;
};

// The `count` inputs that forward selection takes first in these rows.
std::vector<Input> screen(const DistillationData& data,
                          const std::vector<Input>& inputs,
                          const Positions& positions, Index count,
                          Monitor& monitor);

}  // namespace cartreg
