#include "core/search/optimal/rows.h"

#include <cmath>
#include <utility>

#include "core/tree/cut_point.h"

namespace cartreg::optimal {

Way SplitSet::way(Index rank) const {
  if (rank == kMissing) return missing;
  if (!by_level) return rank < low ? kLeft : rank < high ? kOpen : kRight;
  for (const Way to : kWays) {
    if (((levels[to] >> rank) & 1U) != 0) return to;
  }
  return kOpen;
}

void SplitSet::send(Index rank, Way to) {
  if (rank == kMissing) {
    missing = to;
  } else if (by_level) {
    levels[to] |= 1U << rank;
  } else if (to == kLeft) {
    low = rank + 1;
  } else {
    high = rank;
  }
}

Index SplitSet::last_alike(Index rank) const {
  if (by_level || rank == kMissing) return rank;
  return (rank < low ? low : rank < high ? high : kMissing) - 1;
}

Subset::Subset(const NodeRows& rows, const Summary& summary,
               const Workers& workers)
    : rows_(rows), by_level_(width()), cases_(rows.n), columns_(width()) {
  for (Index i = 0; i < rows.n; ++i) {
    cases_[i] = {rows.y[i] - summary.value, rows.weight(i), i};
  }
  const SortedColumns sorted(rows, 0, workers);
  for (Index j = 0; j < width(); ++j) {
    const Run run = sorted.column(j, 0, rows.n);
    columns_[j].assign(run.first, run.last);
    if (is_category(j)) rank_levels(j, summary.value_slack);
  }
}

void Subset::rank_levels(Index j, double slack) {
  struct Level {
    Run run;
    double key;  // its mean, rounded so that rounding errors do not rank it
  };
  std::vector<Level> levels;
  const Buffer<Entry> by_code = columns_[j];
  const Entry* end = by_code.data() + size();
  for (const Entry* at = by_code.data(); at != end && at->rank != kMissing;) {
    const Entry* first = at;
    double total = 0;
    double sum = 0;
    for (; at != end && at->rank == first->rank; ++at) {
      total += weight(at->position);
      sum += weight(at->position) * y(at->position);
    }
    levels.push_back({{first, at}, std::round(sum / total / (1024 * slack))});
  }

  by_level_[j] = levels.size() <= kMostLevels ? 1 : 0;
  if (by_level_[j] == 0) {
    std::stable_sort(
        levels.begin(), levels.end(),
        [](const Level& a, const Level& b) { return a.key < b.key; });
  }
  Entry* to = columns_[j].data();
  for (Index rank = 0; rank < levels.size(); ++rank) {
    for (const Entry& entry : levels[rank].run) *to++ = {entry.position, rank};
  }
}

Subset::Subset(const Subset& parent, const SplitSet& splits, Way way)
    : root_(parent.root_),
      parent_(&parent),
      moved_(parent.size(), kUnlimited),
      columns_(width()) {
  cases_.reserve(parent.size());
  splits.each_stretch(parent.column(splits.column), [&](Run run, Way to) {
    if (to == opposite(way)) return;
    for (const Entry& entry : run) {
      moved_[entry.position] = size();
      cases_.push_back(parent.cases_[entry.position]);
      if (to == kOpen) cases_.back().weight = 0;
    }
  });
}

Run Subset::column(Index j) const {
  Buffer<Entry>& entries = columns_[j];
  if (entries.empty()) {
    // Writing every entry costs less than a branch that cannot be predicted.
    entries.resize(std::size_t{size()} + 1);
    Entry* to = entries.data();
    for (const Entry& entry : parent_->column(j)) {
      const Index position = moved_[entry.position];
      *to = {position, entry.rank};
      to += position != kUnlimited ? 1 : 0;
    }
  }
  return {entries.data(), entries.data() + size()};
}

SplitSet Subset::all_splits(Index j) const {
  SplitSet splits;
  splits.column = j;
  splits.by_level = root_->by_level_[j] != 0;
  return splits;
}

std::array<double, 2> Subset::observed_weights(const SplitSet& splits) const {
  std::array<double, 2> weights{};
  splits.each_stretch(column(splits.column), [&](Run run, Way way) {
    if (way == kOpen || run.first->rank == kMissing) return;
    for (const Entry& entry : run) weights[way] += weight(entry.position);
  });
  return weights;
}

Split Subset::split(const SplitSet& splits, int digits) const {
  const Index j = splits.column;
  std::array<std::vector<double>, 2> values;  // distinct, and then ascending
  std::array<double, 2> weights{};
  bool has_missing = false;
  for (const Entry& entry : column(j)) {
    const Way way = splits.way(entry.rank);
    weights[way] += weight(entry.position);
    if (entry.rank == kMissing) {
      has_missing = true;
    } else if (values[way].empty() || values[way].back() != x(j, entry)) {
      values[way].push_back(x(j, entry));
    }
  }

  Split split;
  split.column = j;
  if (values[kLeft].empty() || values[kRight].empty()) {
    split.threshold = kInfinity;
    return split;
  }
  for (std::vector<double>& side : values) std::sort(side.begin(), side.end());
  const Way left = values[kLeft][0] < values[kRight][0] ? kLeft : kRight;
  const Way right = opposite(left);
  const bool left_larger = heavier(weights[left], weights[right]);
  split.missing_left = has_missing ? splits.missing == left : left_larger;
  if (is_category(j)) {
    split.levels_left = !left_larger;
    for (const double code : values[left_larger ? right : left]) {
      split.levels.push_back(static_cast<int>(code));
    }
  } else {
    split.threshold = cut_point(values[left].back(), values[right].front(),
                                root_->rows_.table->columns[j].scale, digits);
  }
  return split;
}

bool Subset::mirrors(const Split& split, const SplitSet& splits) const {
  const Entry& any = *column(splits.column).first;
  return split.goes_left(x(splits.column, any)) !=
         (splits.way(any.rank) == kLeft);
}

}  // namespace cartreg::optimal
