// The training data, with the response and weights in working units.
#pragma once

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "core/data/table.h"
#include "core/util/buffer.h"

namespace cartreg {

class Workers;

// Row numbers in the table, ascending. Resamples and counted rows repeat.
using Rows = Buffer<Index>;

// The first position in `all` of each of some of its rows.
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

// A row with a count stands for that many cases. It appears in `rows()` once
// for each, up to `most_copies`, and the copies share its cases and its weight.
// If `most_copies` rows pass every limit on a node's size, a search gives the
// tree of the expanded table without knowing of counts.
class Sample {
 public:
  // `weights` may be null. Rows with a NaN response or zero weight are unused.
  Sample(Table table, const double* response, const double* weights);

  // The same rows, whose weights are now the totals of so many cases each.
  Sample counted(const double* counts, double most_copies) const;
  // A counted sample with other counts of the same cases.
  Sample recounted(const std::vector<double>& counts) const;

  // Some of its rows, in the same units.
  Sample of(Rows rows) const { return with(table_, std::move(rows)); }
  // The same with other columns, unchecked, so not fit for a search.
  Sample with(Table table, Rows rows) const;

  const Table& table() const { return table_; }
  const Rows& rows() const { return rows_; }
  const Units& units() const { return units_; }
  bool weighted() const { return weights_ != nullptr; }
  bool has_counts() const { return copies_ != nullptr; }

  double y(Index row) const { return response_[row] * units_.response; }
  // The weight and the cases of one copy of the row.
  double weight(Index row) const {
    return weighted() ? std::max(weights_[row] * units_.weight, kLightest)
                      : 1.0;
  }
  double cases(Index row) const { return copies_ ? copies_->cases[row] : 1.0; }
  Index copies(Index row) const { return copies_ ? copies_->number[row] : 1; }

  double total_weight() const;
  double total_cases() const;

 private:
  friend struct Cases;

  // Keeps products of three weights above zero.
  static constexpr double kLightest = 0x1p-200;

  struct Copies {
    double most;
    std::vector<Index> number;
    std::vector<double> cases;
    std::vector<double> weights;
  };

  Sample with_copies(const double* counts, const double* old_counts,
                     double most) const;

  Table table_;
  const double* response_;
  const double* weights_;
  Rows rows_;
  Units units_;
  std::shared_ptr<const Copies> copies_;
};

// One node's rows, side by side: position i holds table row `row[i]`.
struct NodeRows {
  const Table* table;
  const Index* row;
  const double* y;
  const double* w;  // null when every weight is 1
  Index n;
  const double* row_cases = nullptr;  // by table row; null without counts

  double weight(Index i) const { return w != nullptr ? w[i] : 1.0; }
  double x(Index column, Index i) const {
    return table->columns[column].values[row[i]];
  }

  NodeRows part(Index first, Index count) const {
    return {table, row + first, y + first, w != nullptr ? w + first : w,
            count, row_cases};
  }

  // The cases that one position stands for, and that all of them do.
  double cases(Index i) const {
    return row_cases != nullptr ? row_cases[row[i]] : 1.0;
  }
  double cases() const;
};

// A tree's own copy of its rows. Growing reorders it so that every node is a
// range of positions.
struct Cases {
  Cases(const Sample& sample, Rows rows, const Workers* workers = nullptr);

  NodeRows all() const {
    return {table,
            row.data(),
            y.data(),
            w.empty() ? nullptr : w.data(),
            static_cast<Index>(row.size()),
            row_cases};
  }
  NodeRows range(Index begin, Index end) const {
    return all().part(begin, end - begin);
  }

  const Table* table;
  const double* row_cases;
  Rows row;
  Buffer<double> y;
  Buffer<double> w;
};

// Sums of weights that differ by less than this share are equal.
inline constexpr double kWeightSlack = 0x1p-40;

inline bool heavier(double a, double b) { return a > b * (1 + kWeightSlack); }

}  // namespace cartreg
