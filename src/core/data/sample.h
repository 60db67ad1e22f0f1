// The training data, with the response and weights in working units.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "core/data/table.h"
#include "core/util/buffer.h"

namespace cartreg {

// Row numbers in the table, ascending. A resample has repeats.
using Rows = Buffer<Index>;

// The position in `all` of each of some of its rows.
Rows places_in(const Rows& all, const Rows& some);

// Working units are the user's times a power of two, which loses no bits. The
// largest weight becomes about 1 and the largest response about 2^400, so sums
// of squares cannot overflow, and those of far smaller responses do not vanish.
struct Units {
  // One of the user's units, in working units.
  double response = 1;
  double weight = 1;

  static Units of(double largest, double heaviest);

  // A weighted sum of responses to the given power, in the user's units.
  double user_loss(double loss, double degree) const;
};

class Sample {
 public:
  // `weights` may be null. Rows with a NaN response or zero weight are unused.
  Sample(Table table, const double* response, const double* weights);

  // Some of its rows, in the same units.
  Sample of(Rows rows) const { return with(table_, std::move(rows)); }
  // The same with other columns, unchecked, so not fit for a search.
  Sample with(Table table, Rows rows) const;

  const Table& table() const { return table_; }
  const Rows& rows() const { return rows_; }
  bool weighted() const { return weights_ != nullptr; }

  double y(Index row) const { return response_[row] * units_.response; }
  double weight(Index row) const {
    return weighted() ? std::max(weights_[row] * units_.weight, kLightest)
                      : 1.0;
  }

  const Units& units() const { return units_; }

 private:
  // Keeps products of three weights above zero.
  static constexpr double kLightest = 0x1p-200;

  Table table_;
  const double* response_;
  const double* weights_;
  Rows rows_;
  Units units_;
};

// One node's rows, side by side: position i holds table row `row[i]`.
struct NodeRows {
  const Table* table;
  const Index* row;
  const double* y;
  const double* w;  // null when every weight is 1
  Index n;

  double weight(Index i) const { return w != nullptr ? w[i] : 1.0; }
  double x(Index column, Index i) const {
    return table->columns[column].values[row[i]];
  }
};

// A tree's own copy of its rows. Growing reorders it so that every node is a
// range of positions.
struct Cases {
  Cases(const Sample& sample, Rows rows);

  NodeRows range(Index begin, Index end) const {
    return {table, row.data() + begin, y.data() + begin,
            w.empty() ? nullptr : w.data() + begin, end - begin};
  }
  NodeRows all() const { return range(0, static_cast<Index>(row.size())); }

  const Table* table;
  Rows row;
  Buffer<double> y;
  Buffer<double> w;
};

// Sums of weights that differ by less than this share are equal.
inline constexpr double kWeightSlack = 0x1p-40;

inline bool heavier(double a, double b) { return a > b * (1 + kWeightSlack); }

}  // namespace cartreg
