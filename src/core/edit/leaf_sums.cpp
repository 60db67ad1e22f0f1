#include "core/edit/leaf_sums.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "core/util/buffer.h"
#include "core/util/sort_by_key.h"

namespace cartreg {
namespace {

void merge(double& sum, double other) { sum += other; }

void merge(LeafSums& sums, const LeafSums& other) {
  for (double LeafSums::*sum :
       {&LeafSums::n, &LeafSums::w, &LeafSums::wy, &LeafSums::wr,
        &LeafSums::wrr, &LeafSums::wrrr, &LeafSums::wabs, &LeafSums::ww,
        &LeafSums::wwr, &LeafSums::wwrr})
    sums.*sum += other.*sum;
  sums.lowest = std::min(sums.lowest, other.lowest);
  sums.highest = std::max(sums.highest, other.highest);
}

// Calls visit(row, group, y, w) on the rows that count, among some.
template <class Visit>
void each_row(const GroupedRows rows, std::size_t begin, std::size_t end,
              const Visit& visit) {
  for (std::size_t i = begin; i < end; ++i) {
    const double w = rows.w != nullptr ? rows.w[i] : 1;
    if (std::isnan(rows.y[i]) || !(w > 0)) continue;
    const Index group = static_cast<Index>(rows.group[i]) - 1;
    if (group >= rows.groups)
      throw std::invalid_argument("`leaf` is not valid.");
    visit(i, group, rows.y[i], w);
  }
}

// Calls add(sums, row, group, y, w) on the rows that count. They are taken in
// stretches that do not depend on the threads, so neither do the sums.
template <class Sums, class Add>
std::vector<Sums> add_up(const GroupedRows& rows, const Workers& workers,
                         const Add& add) {
  const std::size_t count =
      std::clamp<std::size_t>(rows.rows / 32 / rows.groups, 1, 8);
  std::vector<std::vector<Sums>> parts(count, std::vector<Sums>(rows.groups));
  workers.for_values(rows.rows).for_each(count, [&](std::size_t k) {
    workers.monitor().check();
    Sums* sums = parts[k].data();
    each_row(rows, rows.rows * k / count, rows.rows * (k + 1) / count,
             [&](std::size_t row, Index group, double y, double w) {
               add(sums[group], row, group, y, w);
             });
  });
  for (std::size_t k = 1; k < count; ++k) {
    for (Index g = 0; g < rows.groups; ++g) merge(parts[0][g], parts[k][g]);
  }
  return std::move(parts[0]);
}

}  // namespace

std::vector<LeafSums> leaf_sums(const GroupedRows& rows,
                                const double* predictions, bool by_row,
                                const Workers& workers) {
  const double* counts = rows.counts;
  return add_up<LeafSums>(
      rows, workers,
      [=](LeafSums& sums, std::size_t row, Index group, double y, double w) {
        const double r = y - predictions[by_row ? row : group];
        const double wr = w * r;
        const double cases = counts != nullptr ? counts[row] : 1;
        const double each = counts != nullptr ? w / cases : w;
        sums.n += cases;
        sums.w += w;
        sums.wy += w * y;
        sums.wr += wr;
        sums.wrr += wr * r;
        sums.wrrr += wr * r * r;
        sums.wabs += std::abs(wr);
        sums.ww += each * w;
        sums.wwr += each * wr;
        sums.wwrr += each * wr * r;
        sums.lowest = std::min(sums.lowest, y);
        sums.highest = std::max(sums.highest, y);
      });
}

std::vector<double> leaf_losses(const GroupedRows& rows,
                                const double* predictions, bool by_row,
                                const LossFunction& loss,
                                const Workers& workers) {
  return add_up<double>(
      rows, workers,
      [&](double& sum, std::size_t row, Index group, double y, double w) {
        sum += w * loss.row_loss(y, predictions[by_row ? row : group]);
      });
}

ClassSums class_sums(const GroupedRows& rows, Index classes) {
  const std::vector<double> cells(std::size_t{rows.groups} * classes);
  ClassSums sums{std::vector<double>(rows.groups), cells, cells};
  each_row(rows, 0, rows.rows,
           [&](std::size_t row, Index group, double y, double w) {
             if (!(y >= 0 && y < classes))
               throw std::invalid_argument("`response` is not valid.");
             const double cases = rows.counts != nullptr ? rows.counts[row] : 1;
             const auto cell =
                 static_cast<std::size_t>(y) * rows.groups + group;
             sums.n[group] += cases;
             sums.w[cell] += w;
             sums.ww[cell] += w * w / cases;
           });
  return sums;
}

std::vector<double> leaf_ranks(const GroupedRows& rows,
                               std::vector<double> shares,
                               const Workers& workers) {
  const std::vector<double> counts = add_up<double>(
      rows, workers, [](double& count, auto&&... /*row*/) { count += 1; });
  std::vector<Index> next(rows.groups);
  Index total = 0;
  for (Index g = 0; g < rows.groups; ++g)
    next[g] = std::exchange(total, total + static_cast<Index>(counts[g]));
  Buffer<Keyed> items(total);
  each_row(rows, 0, rows.rows,
           [&](std::size_t row, Index group, double y, double /*w*/) {
             items[next[group]++] = {y, static_cast<Index>(row)};
           });

  workers.for_values(total).for_each(rows.groups, [&](std::size_t g) {
    workers.monitor().check();
    const auto n = static_cast<Index>(counts[g]);
    Keyed* own = items.data() + next[g] - n;
    sort_by_key(own, Buffer<Keyed>(n).data(), n);
    Buffer<double> reached(n);
    double weight = 0;
    for (Index i = 0; i < n; ++i)
      reached[i] = weight += rows.w != nullptr ? rows.w[own[i].id] : 1;
    for (std::size_t k = g; k < shares.size(); k += rows.groups) {
      const auto passed =
          std::upper_bound(reached.begin(), reached.end(), shares[k] * weight);
      const auto rank = static_cast<Index>(passed - reached.begin());
      shares[k] = n > 0 ? own[std::min(rank, n - 1)].key : kNaN;
    }
  });
  return shares;
}

}  // namespace cartreg
