// The leaf values of least loss that keep a partial order.
#pragma once

#include <vector>

#include "core/edit/closure.h"
#include "core/edit/node_rows.h"

namespace cartreg {

struct OrderedLeaves {
  const Sample& sample;
  const Settings& settings;
  const RowsByNode& rows;
  std::vector<Edge> order;  // between nodes; no value falls along an edge
};

// `wanted` has, by node, the value that each would take alone: its own or, if
// it has none that the loss can predict, a stand-in. Where several answers
// lose the same, a leaf stays as near to that as its neighbours allow.
std::vector<double> ordered_values(const OrderedLeaves& leaves,
                                   const std::vector<double>& wanted,
                                   const Workers& workers);

}  // namespace cartreg
