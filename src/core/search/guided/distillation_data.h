// The rows that a guided tree learns from: the real ones, then synthetic ones.
// The real rows are in an order that depends only on what they hold.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "core/data/sample.h"
#include "core/search/guided/likelihood.h"
#include "core/util/linear_algebra.h"
#include "core/util/workers.h"

namespace cartreg {

using Positions = std::vector<Index>;  // of rows in the distillation data
using BinSet = std::uint64_t;          // a bit for each bin

inline constexpr Index kBins = 64;
inline constexpr Index kMissingBin = 63;
inline constexpr Index kRareBin = 62;  // of the levels beyond the commonest

inline bool holds(BinSet set, Index bin) { return ((set >> bin) & 1) != 0; }
inline BinSet only(Index bin) { return BinSet{1} << bin; }

// Of the whole scales, only seconds since 1970 are this large.
inline bool is_time(double x, Scale scale) {
  return scale == Scale::kWhole && std::abs(x) > 1e6;
}

// One column. Numbers are in bins of about equal size with round edges, and
// levels have a bin each, from the commonest.
struct BinnedColumn : Column {
  bool is_category() const { return scale == Scale::kCategory; }
  Index bin_of(double value) const;
  std::vector<int> codes_in(BinSet set) const;

  // A number's distance from the typical one, as a share of the range.
  double scaled(double value) const {
    if (std::isnan(value) || unit == 0) return 0;
    return (std::clamp(value, knots.front(), knots.back()) - typical) * unit;
  }

  std::vector<double> x;           // by position
  std::vector<std::uint8_t> bins;  // by position
  Index size = 0;                  // bins, without that of missing values
  bool has_missing = false;
  std::vector<double> knots;  // the range's ends, and the edges between them
  std::vector<double> few;    // the distinct numbers, if each has its own bin
  double typical = 0;
  double unit = 0;               // 0 if the column can have no slope
  std::vector<Index> code_bins;  // by code
};

struct DistillationData {
  DistillationData(const Sample& sample, const Likelihood& loss,
                   const Workers& workers);

  // Adds rows that each mix a real one with a neighbour, and have no target
  // yet. Columns count towards the distance by their `relevance`.
  void add_synthetic_rows(Index count, const std::vector<double>& relevance,
                          const Workers& workers);

  Index size() const { return static_cast<Index>(w.size()); }
  Index width() const { return static_cast<Index>(columns.size()); }
  Index scores() const { return likelihood.scores; }
  // Where a row starts, in anything that has a value for each row and score.
  std::size_t at(Index position) const {
    return std::size_t{position} * scores();
  }

  Likelihood likelihood;
  Index real = 0;
  Index folds = 0;
  std::vector<Index> fold;  // that holds out each real row
  std::vector<BinnedColumn> columns;
  std::vector<double> targets;
  std::vector<double> w;       // they sum to `real`
  std::vector<double> test_w;  // of the real rows, when they are held out
  std::vector<double> start;   // the scores of the best constant
  double real_share = 1;       // of that sum, in the real rows
  double mean_weight = 1;      // of the real rows, in working units
  // A score is `centre + spread * score` in the user's units.
  double centre = 0;
  double spread = 1;
};

// The given bins, by falling key. Rounding does not decide ties.
std::vector<Index> rank_bins(const std::vector<Index>& bins,
                             const std::vector<double>& keys);

}  // namespace cartreg
