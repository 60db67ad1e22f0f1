#include "core/loss/absolute.h"

#include "core/search/examine.h"
#include "core/util/sort_by_key.h"

namespace cartreg {
namespace {

// Sorts the responses, and returns their weighted median.
double sort_for_median(Buffer<Keyed>& items, const NodeRows& rows) {
  Buffer<Keyed> spare(items.size());
  sort_by_key(items.data(), spare.data(), items.size());
  double total = 0;
  for (const Keyed& item : items) total += rows.weight(item.id);
  std::size_t at = 0;
  double below = rows.weight(items[0].id);
  while (heavier(total / 2, below)) below += rows.weight(items[++at].id);
  if (heavier(below, total / 2)) return items[at].key;
  return (items[at].key + items[at + 1].key) / 2;
}

// The first rank at which the running weight passes `limit`, and in `below` the
// mass of the ranks before it.
Index rank_passing(const std::vector<AbsoluteError::Mass>& cells, double limit,
                   AbsoluteError::Mass& below) {
  const auto last = static_cast<Index>(cells.size() - 2);
  Index rank = 0;
  for (Index step = Index{1} << std::ilogb(last + 1); step > 0; step /= 2) {
    if (rank + step > last) continue;
    const AbsoluteError::Mass& cell = cells[rank + step];
    if (below.weight + cell.weight > limit) continue;
    below.weight += cell.weight;
    below.sum += cell.sum;
    rank += step;
  }
  return rank;
}

}  // namespace

AbsoluteError::AbsoluteError(const NodeRows& rows, Bounds bounds)
    : rows_(rows), rank_(rows.n), residual_(rows.n) {
  Buffer<Keyed> items(rows.n);
  for (Index i = 0; i < rows.n; ++i) items[i] = {rows.y[i], i};
  median_ = sort_for_median(items, rows);
  summary.value = bounds.clip(median_);
  for (Index rank = 0; rank < rows.n; ++rank) {
    const double w = rows.weight(items[rank].id);
    rank_[items[rank].id] = rank;
    residual_[rank] = items[rank].key - median_;
    loss_ += w * std::abs(residual_[rank]);
    summary.loss += w * std::abs(items[rank].key - summary.value);
    summary.weight += w;
  }
  if (items.front().key == items.back().key) summary.stop = Stop::kConstant;
  summary.value_slack =
      4 * kEpsilon * std::max(-items.front().key, items.back().key);
  summary.gain_slack =
      sum_rounding(rows.n) * loss_ + summary.value_slack * summary.weight;
}

AbsoluteError::Side AbsoluteError::side(Index column) const {
  return {std::vector<Mass>(rows_.n + 1),
          {},
          0,
          rows_.table->columns[column].direction != 0};
}

void AbsoluteError::add(Side& side, Index i) const {
  const double weight = rows_.weight(i);
  const double sum = weight * residual_[rank_[i]];
  for (Index at = rank_[i] + 1; at <= rows_.n; at += at & (~at + 1)) {
    side.cells[at].weight += weight;
    side.cells[at].sum += sum;
  }
  side.total.weight += weight;
  side.total.sum += sum;
  ++side.n;
}

double AbsoluteError::key(const Group& group) const {
  Buffer<Keyed> items;
  for (const Entry& entry : group) {
    items.push_back({rows_.y[entry.position], entry.position});
  }
  return sort_for_median(items, rows_);
}

AbsoluteError::Part AbsoluteError::close(const Side& side) const {
  const double half = side.total.weight / 2;
  Mass below;
  double median =
      residual_[rank_passing(side.cells, half * (1 - kWeightSlack), below)];
  const double loss = side.total.sum - 2 * below.sum +
                      median * (2 * below.weight - side.total.weight);
  if (side.needs_value) {
    below = {};
    median +=
        residual_[rank_passing(side.cells, half * (1 + kWeightSlack), below)];
    median /= 2;
  }
  return {side.n, side.total.weight, median_ + median, std::max(loss, 0.0)};
}

std::shared_ptr<const Criterion> absolute_criterion(const CriterionName&) {
  return std::make_shared<RowCriterion<AbsoluteError>>();
}

}  // namespace cartreg
