// Squared error about a short linear equation, plus a charge for each term.
//
// A child may use its parent's best regressors and the column being split, so
// a bend is found even where the parent sees no slope.
#pragma once

#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "core/linear/node_fit.h"
#include "core/linear/terms.h"
#include "core/loss/loss.h"

namespace cartreg {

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
    const double* extra = nullptr;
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
  std::optional<NodeFit> fit_;
  Buffer<double> zeros_;
  std::array<const double*, kMostTerms> terms_{};
  std::vector<const double*> extras_;  // by column
  double charge_ = 0;
  double own_loss_ = 0;
};

}  // namespace cartreg
