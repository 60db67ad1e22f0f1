#include "core/data/totals.h"

#include <utility>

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

// Leaves the sums about 0, and so without any precision to spare.
template <bool Weighted>
Totals rough_totals(const NodeRows& rows) {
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
  return {rows.n,
          both(weights),
          std::min(lows[0], lows[1]),
          std::max(highs[0], highs[1]),
          0,
          both(sums)};
}

// Summed in blocks, since a right child is found by subtraction from this
// total, and one long sum of like terms would drift enough to break ties.
template <bool Weighted>
Totals sum_about(const NodeRows& rows, double centre) {
  constexpr Index kBlock = 128;
  long double residual = 0;
  Pair weights{};
  Pair squares{};
  Pair absolutes{};
  Pair lows{rows.y[0], rows.y[0]};
  Pair highs = lows;
  for (Index first = 0; first < rows.n; first += kBlock) {
    Pair residuals{};
    each_pair<Weighted>(rows, first, std::min(first + kBlock, rows.n),
                        [&](Pair y, Pair w) {
                          const Pair weighted = w * (y - centre);
                          if constexpr (Weighted) weights += w;
                          residuals += weighted;
                          squares += weighted * (y - centre);
                          absolutes += greater(weighted, -weighted);
                          lows = lesser(lows, y);
                          highs = greater(highs, y);
                        });
    residual += both(residuals);
  }
  return {rows.n,
          Weighted ? both(weights) : rows.n,
          std::min(lows[0], lows[1]),
          std::max(highs[0], highs[1]),
          centre,
          static_cast<double>(residual),
          both(squares),
          both(absolutes)};
}

// Joins the totals that `sum` gives for blocks of the rows, in order.
template <class Sum>
Totals by_blocks(const NodeRows& rows, const Workers* workers, const Sum& sum) {
  constexpr Index kRows = 65536;
  if (rows.n <= kRows) return sum(rows);
  std::vector<Totals> blocks((rows.n - 1) / kRows + 1);
  const auto sum_block = [&](std::size_t k) {
    const Index first = k * kRows;
    blocks[k] = sum(rows.part(first, std::min(kRows, rows.n - first)));
  };
  if (workers != nullptr && blocks.size() > 2) {
    workers->for_each(blocks.size(), sum_block);
  } else {
    for (std::size_t k = 0; k < blocks.size(); ++k) sum_block(k);
  }
  Totals all = blocks[0];
  for (auto block = blocks.begin() + 1; block != blocks.end(); ++block) {
    all.n += block->n;
    all.weight += block->weight;
    all.lowest = std::min(all.lowest, block->lowest);
    all.highest = std::max(all.highest, block->highest);
    all.sum += block->sum;
    all.squares += block->squares;
    all.absolute += block->absolute;
    for (std::size_t k = 0; k < all.classes.size(); ++k)
      all.classes[k] += block->classes[k];
  }
  return all;
}

template <bool Weighted>
Totals sum_rows(const NodeRows& rows, double guess, const Workers* workers) {
  const auto about = [&](double centre) {
    return by_blocks(rows, workers, [=](const NodeRows& block) {
      return sum_about<Weighted>(block, centre);
    });
  };
  if (!std::isnan(guess)) {
    Totals totals = about(guess);
    if (std::abs(totals.sum) <= 0x1p-40 * totals.absolute) return totals;
  }
  return about(by_blocks(rows, workers, rough_totals<Weighted>).mean());
}

// Four rows in turn have sums of their own, so that none waits for the last.
std::vector<double> weigh_classes(const NodeRows& rows) {
  const Index classes = rows.table->classes;
  if (classes == 2 && rows.w == nullptr) {
    const double seconds = rough_totals<false>(rows).sum;
    return {rows.n - seconds, seconds};
  }
  std::vector<double> sums(std::size_t{4} * classes);
  for (Index i = 0; i < rows.n; ++i)
    sums[i % 4 * classes + static_cast<int>(rows.y[i])] += rows.weight(i);
  for (std::size_t k = sums.size(); k-- > classes;)
    sums[k - classes] += sums[k];
  sums.resize(classes);
  return sums;
}

}  // namespace

Totals class_totals(Index n, std::vector<double> classes) {
  Totals totals{n, 0, kInfinity};
  double sum = 0;
  for (Index k = 0; k < classes.size(); ++k) {
    if (classes[k] == 0) continue;
    totals.weight += classes[k];
    totals.lowest = std::min<double>(totals.lowest, k);
    totals.highest = k;
    sum += classes[k] * k;
  }
  totals.centre =
      std::clamp(sum / totals.weight, totals.lowest, totals.highest);
  for (Index k = 0; k < classes.size(); ++k) {
    const double r = k - totals.centre;
    totals.sum += classes[k] * r;
    totals.squares += classes[k] * r * r;
    totals.absolute += classes[k] * std::abs(r);
  }
  totals.classes = std::move(classes);
  return totals;
}

Totals totals_of(const NodeRows& rows, double guess, const Workers* workers) {
  if (rows.table->classes > 0) {
    const auto weigh = [](const NodeRows& block) {
      Totals totals;
      totals.classes = weigh_classes(block);
      return totals;
    };
    return class_totals(rows.n, by_blocks(rows, workers, weigh).classes);
  }
  if (rows.n == 1) return {1, rows.weight(0), rows.y[0], rows.y[0], rows.y[0]};
  return rows.w != nullptr ? sum_rows<true>(rows, guess, workers)
                           : sum_rows<false>(rows, guess, workers);
}

}  // namespace cartreg
