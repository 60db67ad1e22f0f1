// Picks a node's split from the candidates of all its columns.
#pragma once

#include <atomic>
#include <optional>

#include "core/search/greedy/cut_scan.h"
#include "core/search/row_source.h"

namespace cartreg {

// Returns best(known), and raises `rival` to it. That is only a hint, which
// spares the scans work: a lost update does no harm.
template <class Best>
double raise(std::atomic<double>& rival, Best&& best) {
  const double known = rival.load(std::memory_order_relaxed);
  const double gain = best(known);
  if (gain > known) rival.store(gain, std::memory_order_relaxed);
  return gain;
}

// Gives the `CutScan` a column's cuts, or nothing if that column cannot win.
using ScanColumn = FunctionRef<void(Index, CutScan&)>;

// Ties go to the earliest column, then to the lowest cut, and then to the one
// that sends missing values to the larger child. The result is empty if no
// split is legal. No gain below `reached` is of interest. If there
// are `known` scores, only the winner and the columns with NaN are scanned.
std::optional<Choice> choose_split(const SplitRules& node, double reached,
                                   const Workers& workers, ScanColumn scan,
                                   const double* known = nullptr);

}  // namespace cartreg
