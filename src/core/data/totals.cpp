#include "core/data/totals.h"

#include "core/util/pair.h"

namespace cartreg {
namespace {

// Calls visit(y, w) on two rows at a time. An odd row's twin has no weight.
template <bool Weighted, class Visit>
void each_pair(const NodeRows& rows, Index begin, Index end, Visit&& visit) {
  const double* y = rows.y;
  std::size_t i = begin;
  for (; i + 1 < end; i += 2) {
    visit(load_pair(y + i), Weighted ? load_pair(rows.w + i) : Pair{1, 1});
  }
  if (i < end) visit(Pair{y[i], y[i]}, Pair{rows.weight(end - 1), 0});
}

template <bool Weighted>
Totals sum_rows(const NodeRows& rows) {
  Pair weights{};
  Pair sums{};
  Pair lows{rows.y[0], rows.y[0]};
  Pair highs = lows;
  each_pair<Weighted>(rows, 0, rows.n, [&](Pair y, Pair w) {
    weights += w;
    sums += w * y;
    lows = lesser(lows, y);
    highs = greater(highs, y);
  });
  Totals totals{rows.n, both(weights), std::min(lows[0], lows[1]),
                std::max(highs[0], highs[1])};
  const double centre =
      std::clamp(both(sums) / totals.weight, totals.lowest, totals.highest);

  // Summed in blocks, since a right child is found by subtraction from this
  // total, and one long sum of like terms would drift enough to break ties.
  constexpr Index kBlock = 128;
  long double residual = 0;
  Pair squares{};
  Pair absolutes{};
  for (Index first = 0; first < rows.n; first += kBlock) {
    Pair residuals{};
    each_pair<Weighted>(rows, first, std::min(first + kBlock, rows.n),
                        [&](Pair y, Pair w) {
                          const Pair weighted = w * (y - centre);
                          residuals += weighted;
                          squares += weighted * (y - centre);
                          absolutes += greater(weighted, -weighted);
                        });
    residual += both(residuals);
  }
  totals.centre = centre;
  totals.sum = static_cast<double>(residual);
  totals.squares = both(squares);
  totals.absolute = both(absolutes);
  return totals;
}

}  // namespace

Totals totals_of(const NodeRows& rows) {
  return rows.w != nullptr ? sum_rows<true>(rows) : sum_rows<false>(rows);
}

}  // namespace cartreg
