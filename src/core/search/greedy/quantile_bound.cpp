#include "core/search/greedy/quantile_bound.h"

namespace cartreg {
namespace {

using QuantileBins = std::vector<QuantileBound::Bin>;

// A slice costs about as much to bound as a few rows to sort.
constexpr Index kRowsPerSlice = 16;

// Makes profiles of the sums by stretch of the bins that are yet to be bounded,
// and drops those that are empty.
void finish_profiles(QuantileBins& bins) {
  bins.erase(std::remove_if(bins.begin(), bins.end(),
                            [](const auto& bin) { return bin.n == 0; }),
             bins.end());
  for (QuantileBound::Bin& bin : bins) {
    if (bin.cap < kInfinity) continue;
    Pair sum{};
    for (Pair& own : bin.profile.before) own = sum += own;
  }
}

}  // namespace

void QuantileBound::Profile::operator+=(const Profile& other) {
  for (Index k = 0; k <= kStretches; ++k) before[k] += other.before[k];
}

void QuantileBound::Profile::operator-=(const Profile& other) {
  for (Index k = 0; k <= kStretches; ++k) before[k] -= other.before[k];
}

// Stretches are shortest near the node's quantile, where most children's lie.
QuantileBound::QuantileBound(const QuantileLoss& loss, const BucketedRows& node,
                             const Settings& settings)
    : loss_(loss),
      node_(node),
      rows_(node.rows),
      settings_(settings),
      rounding_(sum_rounding(rows_.n)),
      zero_(kStretches / 2) {
  const double middle = loss.middle();
  for (Index k = 0; k <= kStretches; ++k) {
    const double step = (static_cast<double>(k) - zero_) / zero_;
    const double room = k < zero_ ? middle : rows_.n - middle;
    starts_[k] =
        static_cast<Index>(middle + room * step * (1 + 3 * std::abs(step)) / 4);
    const double move =
        rows_.y[std::min(starts_[k], rows_.n - 1)] - loss.summary.free_value;
    moves_[k] = k < zero_ ? std::min(move, 0.0) : k == zero_ ? 0 : move;
  }
}

Bounds QuantileBound::peak(const Profile& child, double tilt) const {
  const double target = loss_.pinball().share * child.weight() + tilt;
  Index k = 0;
  for (Index step = kStretches / 2; step > 0; step /= 2)
    k += child.before[k + step][0] <= target ? step : 0;
  const auto slope = [&](Index at) { return target - child.before[at][0]; };
  const auto gain = [&](Index at) {
    return moves_[at] * slope(at) + child.before[at][1] -
           child.before[zero_][1];
  };
  const double rise = slope(k);
  const double fall = -slope(k + 1);
  const double least = std::max(gain(k), gain(k + 1));
  double most = least;
  if (rise > 0 && fall > 0) {
    // Where the two tangents meet.
    most = (gain(k) * fall + gain(k + 1) * rise +
            rise * fall * (moves_[k + 1] - moves_[k])) /
           (rise + fall);
  }
  const double slack = 4 * loss_.summary.gain_slack +
                       4 * rounding_ * loss_.summary.weight *
                           (std::abs(moves_[k]) + std::abs(moves_[k + 1]));
  return {least - slack, std::max(most, least) + slack};
}

void QuantileBound::group(Index pack, std::vector<Column>& columns,
                          const Workers& workers) const {
  constexpr std::size_t kSlots = sizeof(Pack);
  const Index first = node_.buckets.first_column(pack);
  const Index slots = node_.buckets.columns_in(pack);
  // Where each bucket of each slot is summed. A category's sums are not read.
  constexpr Index kEach = kGroups + 1;
  std::array<std::array<std::uint16_t, kBuckets>, kSlots> places;
  for (Index slot = 0; slot < slots; ++slot) {
    const Index count = node_.buckets.column(first + slot).count;
    const Index size =
        count / kGroups + (count % kGroups > 0 || count == 0 ? 1 : 0);
    QuantileBins& bins = columns[first + slot].bins;
    bins.reserve(kEach);
    places[slot].fill(slot * kEach);
    for (Index b = 0; b < count; b += size) {
      std::fill_n(&places[slot][b], std::min(size, count - b),
                  slot * kEach + bins.size());
      bins.push_back({b, std::min(b + size, count) - 1});
    }
    places[slot][kMissingBucket] = slot * kEach + bins.size();
    bins.push_back({kMissingBucket, kMissingBucket});
  }

  const double quantile = loss_.summary.free_value;
  const Pack* packs = node_.packs(pack);
  std::vector<Index> counts(rows_.w != nullptr ? kSlots * kEach * kStretches
                                               : 0);
  workers.for_each(kStretches, [&](std::size_t k) {
    std::array<Pair, kSlots * kEach> sums;
    std::fill_n(sums.begin(), slots * kEach, Pair{});
    const NodeRows rows = rows_;
    for (Index i = starts_[k], end = starts_[k + 1]; i < end; ++i) {
      const Pair term = rows.weight(i) * Pair{1, rows.y[i] - quantile};
#pragma GCC unroll 8
      for (Index slot = 0; slot < kSlots; ++slot) {
        if (slot >= slots) break;
        sums[places[slot][packs[i][slot]]] += term;
      }
    }
    for (Index i = starts_[k]; !counts.empty() && i < starts_[k + 1]; ++i) {
      for (Index slot = 0; slot < slots; ++slot)
        ++counts[k * kSlots * kEach + places[slot][packs[i][slot]]];
    }
    for (Index slot = 0; slot < slots; ++slot) {
      const Pair* sum = &sums[std::size_t{slot} * kEach];
      for (Bin& bin : columns[first + slot].bins)
        bin.profile.before[k + 1] = *sum++;
    }
  });
  for (Index slot = 0; slot < slots; ++slot) {
    Column& column = columns[first + slot];
    if (rows_.table->columns[first + slot].scale == Scale::kCategory) {
      column = {};
      continue;
    }
    for (std::size_t g = 0; g < column.bins.size(); ++g) {
      Bin& bin = column.bins[g];
      for (Index k = 0; k < kStretches; ++k) {
        bin.n += counts.empty()
                     ? static_cast<Index>(bin.profile.before[k + 1][0])
                     : counts[(k * kSlots + slot) * kEach + g];
      }
    }
    finish_profiles(column.bins);
    bound(column);
  }
}

void QuantileBound::refine(Index j, double floor, bool slices,
                           Column& column) const {
  const BucketedColumn& bucketed = node_.buckets.column(j);
  const auto parts_of = [&](const Bin& bin) -> Index {
    if (bin.cap < floor) return 1;
    if (!slices) return bin.last - bin.first + 1;
    const Span& span = bucketed.spans[bin.first];
    return span.lowest < span.highest
               ? std::clamp<Index>(bin.n / kRowsPerSlice, 1, 16)
               : 1;
  };
  std::size_t more = 0;
  for (const Bin& bin : column.bins) more += parts_of(bin) - 1;
  if (more == 0) return;

  QuantileBins bins;
  bins.reserve(column.bins.size() + more);
  BucketSet set;
  Slicings slicings;
  for (const Bin& bin : column.bins) {
    const Index parts = parts_of(bin);
    const bool closed = bin.cap < floor && bin.first != kMissingBucket;
    if (closed && !bins.empty() && bins.back().cap == -kInfinity) {
      bins.back().last = bin.last;
      bins.back().n += bin.n;
      bins.back().profile += bin.profile;
    } else if (parts == 1) {
      bins.push_back(bin);
      if (closed) bins.back().cap = -kInfinity;
    } else {
      for (Index b = bin.first; b <= bin.last; ++b) {
        const Index count = slices ? parts : 1;
        set.add(b);
        slicings[b] = {bucketed, b, static_cast<Index>(bins.size()), count};
        if (!slices) slicings[b].start = bins.size();
        bins.insert(bins.end(), count, {b, b});
      }
    }
  }

  const Pack* packs = node_.packs_of(j);
  const Index slot = node_.buckets.slot_of(j);
  const double quantile = loss_.summary.free_value;
  const NodeRows rows = rows_;
  Index next = 1;  // the stretch after a row's own
  each_marked(node_.find(j, set).data(), rows.n, [&](const Index* at, Index n) {
    std::array<Index, kMarkedAtOnce> places;
    if (slices) node_.find_slices(j, slicings, at, n, places.data());
    for (Index k = 0; !slices && k < n; ++k)
      places[k] = slicings[packs[at[k]][slot]].start;
    Bin* own = bins.data();
    for (Index k = 0; k < n;) {
      while (at[k] >= starts_[next]) ++next;
      for (const Index end = starts_[next], after = next; k < n && at[k] < end;
           ++k) {
        Bin& bin = own[places[k]];
        ++bin.n;
        bin.profile.before[after] +=
            rows.weight(at[k]) * Pair{1, rows.y[at[k]] - quantile};
      }
    }
  });
  finish_profiles(bins);
  column.bins = std::move(bins);
  bound(column);
}

// Sets the caps that are yet to be found.
void QuantileBound::bound(Column& column) const {
  Profile all;
  std::vector<bool> is_new;
  for (Bin& bin : column.bins) {
    all += bin.profile;
    is_new.push_back(bin.cap == kInfinity);
    if (is_new.back()) bin.cap = -kInfinity;
  }

  const auto [share, scale] = loss_.pinball();
  const double weight_slack = rounding_ * all.weight();
  const Bin& last = column.bins.back();
  const Index missing = last.first == kMissingBucket ? 1 : 0;
  for (Index missing_left = 0; missing_left <= missing; ++missing_left) {
    Profile left = missing_left == 1 ? last.profile : Profile();
    Profile right = all;
    right -= left;
    Index n = missing_left * last.n;
    double left_most = peak(left, 0).upper;
    for (std::size_t i = 0; i + missing < column.bins.size(); ++i) {
      Bin& bin = column.bins[i];
      right -= bin.profile;
      const Pair below = bin.profile.before[zero_];
      const Pair above = bin.profile.before.back() - below;
      const auto tilted = [&, s = share](const Profile& child) {
        return std::max(peak(child, s * above[0]).upper,
                        peak(child, (s - 1) * below[0]).upper);
      };
      // Nor can the bin's rows save more than they lose.
      const double own = share * above[1] + (share - 1) * below[1];
      const Bounds right_gain = peak(right, 0);
      if (is_new[i]) {
        bin.cap = std::max(
            bin.cap, scale * std::min(tilted(left) + tilted(right),
                                      left_most + right_gain.upper + own));
      }

      left += bin.profile;
      n += bin.n;
      const Bounds left_gain = peak(left, 0);
      left_most = left_gain.upper;
      if (settings_.allows_child(n,
                                 std::max(left.weight() - weight_slack, 0.0)) &&
          settings_.allows_child(
              rows_.n - n, std::max(right.weight() - weight_slack, 0.0))) {
        column.reached = std::max(column.reached,
                                  scale * (left_gain.lower + right_gain.lower));
      }
    }
  }
}

}  // namespace cartreg
