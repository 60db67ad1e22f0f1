// Sums and ranks of the rows of each leaf, in the user's units.
#pragma once

#include <vector>

#include "core/loss/loss_function.h"
#include "core/util/workers.h"

namespace cartreg {

// Rows count if they have a response and a weight above 0.
struct GroupedRows {
  const int* group;  // from 1 to `groups`, in the rows that count
  const double* y;
  const double* w;  // null when every weight is 1
  Index rows;
  Index groups;
  const double* counts = nullptr;  // the cases that share each row's weight
};

// Over cases, with w a weight and r a response less its prediction.
struct LeafSums {
  double n = 0;
  double w = 0;
  double wy = 0;
  double wr = 0;
  double wrr = 0;
  double wrrr = 0;
  double wabs = 0;
  double ww = 0;
  double wwr = 0;
  double wwrr = 0;
  double lowest = kInfinity;  // of the responses
  double highest = -kInfinity;
};

// `predictions` has one for each row if `by_row`, and else for each group.
std::vector<LeafSums> leaf_sums(const GroupedRows& rows,
                                const double* predictions, bool by_row,
                                const Workers& workers);

std::vector<double> leaf_losses(const GroupedRows& rows,
                                const double* predictions, bool by_row,
                                const LossFunction& loss,
                                const Workers& workers);

// `w` and `ww` are matrices of groups by classes, stored by column.
struct ClassSums {
  std::vector<double> n;
  std::vector<double> w;
  std::vector<double> ww;
};

// The responses are codes from 0.
ClassSums class_sums(const GroupedRows& rows, Index classes);

// For each of the `shares`, which run through the groups again and again: the
// response at which its group's running weight passes that share of the whole.
// NaN for a group without rows.
std::vector<double> leaf_ranks(const GroupedRows& rows,
                               std::vector<double> shares,
                               const Workers& workers);

}  // namespace cartreg
