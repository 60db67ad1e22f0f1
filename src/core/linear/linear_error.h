// Squared error about a short linear equation, plus a charge for each term.
//
// A child may use its parent's best regressors and the column being split, so
// a bend is found even where the parent sees no slope.
#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "core/loss/loss.h"

namespace cartreg {

inline constexpr Index kMostTerms = 5;
// A term must lower the loss by this many residual variances, as in Mallows'
// Cp.
inline constexpr double kTermCharge = 2;
// An equation that leaves less than this share of the loss fits exactly.
inline constexpr double kExactFit = 1e-13;

// Three rows pay for each slope.
inline bool has_rows_for(Index terms, double rows) {
  return 3.0 * terms < rows;
}

// Whether a regressor keeps enough of its `spread` once others are swept out.
inline bool is_informative(double rest, double spread) {
  return rest > 1e-4 * spread && spread > 1e-200;
}

// A numeric column, centred and scaled to lie in [-1, 1].
struct Regressor {
  Index column;
  double centre;  // its mean, which also stands in for a missing value
  double unit;

  double at(const NodeRows& rows, Index i) const {
    const double x = rows.x(column, i);
    return std::isnan(x) ? 0 : (x - centre) * unit;
  }
};

// The numeric columns that are finite and vary in these rows; of more than 24,
// those most correlated with the response.
std::vector<Regressor> find_regressors(const NodeRows& rows, double mean);

class LinearError {
 public:
  // A row is 1, the terms (padded with 0), the column being split and the
  // response.
  static constexpr Index kWidth = kMostTerms + 3;
  static constexpr Index kExtra = kWidth - 2;
  static constexpr Index kResponse = kWidth - 1;
  using Row = std::array<double, kWidth>;
  using Products = std::array<Row, kWidth>;

  struct Side {
    Products products{};  // the lower triangle
    Index n = 0;
    const Regressor* extra = nullptr;
    Row origin{};
  };
  struct Part {
    Index n;
    double weight;
    double loss;  // with its charges
  };
  using Group = Run;
  static constexpr bool kSubtracts = false;
  static constexpr bool kRanksExactly = false;
  static constexpr Index kTrySubsets = 0;
  static constexpr Index kFewestRows = 4;

  static double row_loss(double y, double value) {
    return (y - value) * (y - value);
  }
  static double degree() { return 2; }

  LinearError(const NodeRows& rows, Bounds bounds);

  Side side(Index column) const;
  void add(Side& side, Index i) const;
  void add(Side& side, const Group& group) const {
    for (const Entry& entry : group) add(side, entry.position);
  }
  Group group(Run run) const { return run; }
  double key(const Group& group) const;

  Part close(const Side& side) const;
  double value(const Part& /*part*/) const { return summary.value; }
  double loss(const Part& part) const { return part.loss; }
  bool admits(const Part& part) const { return part.n >= kFewestRows; }
  double gain(const Part& left, const Part& right) const {
    return own_loss_ - left.loss - right.loss;
  }

  Summary summary;

 private:
  NodeRows rows_;
  std::vector<Regressor> others_;  // regressors that are not among the terms
  Buffer<Row> values_;
  Row slopes_{};  // of the node's own equation
  double charge_ = 0;
  double own_loss_ = 0;
};

}  // namespace cartreg
