// A node's own equation, as the search for its split needs it.
#pragma once

#include <vector>

#include "core/leaf/design.h"

namespace cartreg {

struct NodeFit {
  // `mean` is that of the response.
  NodeFit(const NodeRows& rows, double mean, Vocabulary vocabulary);

  Design design;
  std::vector<Index> tried;  // regressors, by their number in the design
  // The regressors that its children may use: its best ones, whether or not
  // they earn a place here, and any whose slope clearly turns on one of those.
  std::vector<Index> lent;
  Index used = 0;  // how many terms its equation has
  double loss = 0;
  Buffer<double> residuals;  // by position
};

}  // namespace cartreg
