#include "core/edit/leaf_sums.h"

#include <algorithm>
#include <stdexcept>

namespace cartreg {
namespace {

void merge(double& sum, double other) { sum += other; }

void merge(LeafSums& sums, const LeafSums& other) {
  for (double LeafSums::*sum :
       {&LeafSums::n, &LeafSums::w, &LeafSums::wy, &LeafSums::wr,
        &LeafSums::wrr, &LeafSums::ww, &LeafSums::wwr, &LeafSums::wwrr})
    sums.*sum += other.*sum;
  sums.lowest = std::min(sums.lowest, other.lowest);
  sums.highest = std::max(sums.highest, other.highest);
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
    const GroupedRows own = rows;
    Sums* sums = parts[k].data();
    const std::size_t end = own.rows * (k + 1) / count;
    for (std::size_t i = own.rows * k / count; i < end; ++i) {
      const double w = own.w != nullptr ? own.w[i] : 1;
      if (std::isnan(own.y[i]) || !(w > 0)) continue;
      const Index group = static_cast<Index>(own.group[i]) - 1;
      if (group >= own.groups)
        throw std::invalid_argument("`leaf` is not valid.");
      add(sums[group], i, group, own.y[i], w);
    }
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
  return add_up<LeafSums>(
      rows, workers,
      [=](LeafSums& sums, std::size_t row, Index group, double y, double w) {
        const double r = y - predictions[by_row ? row : group];
        const double wr = w * r;
        sums.n += 1;
        sums.w += w;
        sums.wy += w * y;
        sums.wr += wr;
        sums.wrr += wr * r;
        sums.ww += w * w;
        sums.wwr += w * wr;
        sums.wwrr += wr * wr;
        sums.lowest = std::min(sums.lowest, y);
        sums.highest = std::max(sums.highest, y);
      });
}

std::vector<double> leaf_losses(const GroupedRows& rows, const double* values,
                                const Criterion& criterion,
                                const Workers& workers) {
  return add_up<double>(
      rows, workers,
      [&](double& sum, std::size_t /*row*/, Index group, double y, double w) {
        sum += w * criterion.row_loss(y, values[group]);
      });
}

}  // namespace cartreg
