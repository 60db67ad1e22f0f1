#include "core/loss/quantile.h"

#include "core/util/pair.h"
#include "core/util/sort_by_key.h"

namespace cartreg {
namespace {

Buffer<Keyed> sorted(Buffer<Keyed> items) {
  Buffer<Keyed> spare(items.size());
  sort_by_key(items.data(), spare.data(), items.size());
  return items;
}

// Of n ascending values y(i) with weights w(i), or with weights of 1.
template <class Y, class W>
double quantile_of(std::size_t n, const Y& y, const W& w, bool weighted,
                   double share) {
  double total = weighted ? 0 : static_cast<double>(n);
  for (std::size_t i = 0; weighted && i < n; ++i) total += w(i);
  const double surely_below =
      weighted ? 0 : std::clamp(total * share - 2, 0.0, total - 1);
  auto at = static_cast<std::size_t>(surely_below);
  double below = w(0) + static_cast<double>(at);
  while (at + 1 < n && heavier(total * share, below)) below += w(++at);
  if (at + 1 == n || heavier(below, total * share)) return y(at);
  return (y(at) + y(at + 1)) / 2;
}

}  // namespace

QuantileLoss::QuantileLoss(const NodeRows& rows, Bounds bounds, Pinball pinball)
    : rows_(rows), pinball_(pinball), ranked_(rows) {
  const Index n = rows.n;
  if (!std::is_sorted(rows.y, rows.y + n)) {
    Buffer<Keyed> items(n);
    for (Index i = 0; i < n; ++i) items[i] = {rows.y[i], i};
    items = sorted(std::move(items));
    rank_.resize(n);
    sorted_.resize(rows.w != nullptr ? 2 * std::size_t{n} : n);
    for (Index rank = 0; rank < n; ++rank) {
      rank_[items[rank].id] = rank;
      sorted_[rank] = items[rank].key;
      if (rows.w != nullptr) sorted_[n + rank] = rows.w[items[rank].id];
    }
    ranked_.y = sorted_.data();
    if (rows.w != nullptr) ranked_.w = sorted_.data() + n;
  }

  const double* y = ranked_.y;
  const double quantile = quantile_of(
      n, [=](std::size_t i) { return y[i]; },
      [&](std::size_t i) { return ranked_.weight(i); }, rows.w != nullptr,
      pinball.share);
  middle_ = static_cast<Index>(std::lower_bound(y, y + n, quantile) - y);
  summary.free_value = quantile;
  summary.value = bounds.clip(quantile);
  double weight = 0;
  // The weighted distance from `value` of the responses below it, and above.
  const auto distances = [&](double value) {
    Pair sums{};
    weight = 0;
    for (Index rank = 0; rank < n; ++rank) {
      const double w = ranked_.weight(rank);
      const double r = w * (y[rank] - value);
      sums += greater(Pair{-r, r}, Pair{});
      weight += w;
    }
    return sums;
  };
  const Pair slopes = Pair{1 - pinball.share, pinball.share} * pinball.scale;
  const Pair own = distances(quantile);
  const double distance = both(own);
  loss_ = both(own * slopes);
  summary.loss = summary.value == quantile
                     ? loss_
                     : both(distances(summary.value) * slopes);
  summary.weight = weight;
  if (y[0] == y[n - 1]) summary.stop = Stop::kConstant;
  summary.value_slack = 4 * kEpsilon * std::max(-y[0], y[n - 1]);
  summary.gain_slack =
      sum_rounding(n) * distance + summary.value_slack * summary.weight;
}

std::vector<QuantileLoss::Block> QuantileLoss::blocks_of(
    const std::uint64_t* members) const {
  std::vector<Block> blocks((rows_.n + 63) / 64);
  for (Index k = 0; k < blocks.size(); ++k) {
    RankSums sums;
    for (std::uint64_t word = members[k]; word != 0; word &= word - 1)
      sums.add(sums_at(64 * k + __builtin_ctzll(word)));
    blocks[k] = {members[k], sums};
  }
  return blocks;
}

// The cursor first moves back to the start of its block.
void QuantileLoss::add(Side& side, const std::vector<Block>& blocks) const {
  const Index at = side.cursor.rank / 64;
  side.cursor = {64 * at, {}};
  RankSums all;
  for (Index k = 0; k < side.blocks.size(); ++k) {
    if (k == at) side.cursor.below = all;
    Block& block = side.blocks[k];
    if (k < blocks.size()) {
      block.members |= blocks[k].members;
      block.sums.add(blocks[k].sums);
    }
    all.add(block.sums);
  }
  static_cast<RankSums&>(side) = all;
}

double QuantileLoss::key(const Group& group) const {
  Buffer<Keyed> items;
  for (const Entry& entry : group)
    items.push_back({rows_.y[entry.position], entry.position});
  items = sorted(std::move(items));
  return quantile_of(
      items.size(), [&](std::size_t i) { return items[i].key; },
      [&](std::size_t i) { return rows_.weight(items[i].id); },
      rows_.w != nullptr, pinball_.share);
}

void QuantileLoss::seek(const Side& side, Cursor& cursor, double limit) const {
  auto [rank, below] = cursor;
  const Block* blocks = side.blocks.data();
  while (below.n > 0 && (below.weight > limit || below.n == side.n)) {
    const Block& block = blocks[(rank - 1) / 64];
    const std::uint64_t before = block.members << (63 - (rank - 1) % 64);
    if (before == 0) {
      rank = (rank - 1) / 64 * 64;
    } else if (rank % 64 == 0 && below.weight - block.sums.weight > limit) {
      below.remove(block.sums);
      rank -= 64;
    } else {
      rank -= 1 + __builtin_clzll(before);
      below.remove(sums_at(rank));
    }
  }
  const auto passes = [&, &sum = below](const RankSums& added) {
    return sum.weight + added.weight <= limit && sum.n + added.n < side.n;
  };
  for (;;) {
    const Block& block = blocks[rank / 64];
    const std::uint64_t after = block.members >> (rank % 64);
    if (after == 0) {
      rank = (rank / 64 + 1) * 64;
    } else if (rank % 64 == 0 && passes(block.sums)) {
      below.add(block.sums);
      rank += 64;
    } else {
      rank += __builtin_ctzll(after);
      if (!passes(sums_at(rank))) break;
      below.add(sums_at(rank++));
    }
  }
  cursor = {rank, below};
}

QuantileLoss::Part QuantileLoss::close(const Side& side) const {
  const double share = pinball_.share;
  const double limit = side.weight * share;
  seek(side, side.cursor, limit * (1 - kWeightSlack));
  const RankSums& below = side.cursor.below;
  double value = ranked_.y[side.cursor.rank];
  const double loss = share * side.sum - below.sum +
                      (value - summary.free_value) * (below.weight - limit);
  if (side.needs_value) {
    Cursor above = side.cursor;
    seek(side, above, limit * (1 + kWeightSlack));
    value = (value + ranked_.y[above.rank]) / 2;
  }
  return {side.n, side.weight, value, std::max(pinball_.scale * loss, 0.0)};
}

// By chance, the share of a level's weight that lies below the node's quantile
// strays by about z. The level gains z / 2 for each unit that its quantile
// moves.
double chance_gain(const QuantileLoss& loss, const Chance& chance) {
  const NodeRows& rows = loss.ranked_;
  const auto quantile = [&](double share) {
    return quantile_of(
        rows.n, [&](std::size_t i) { return rows.y[i]; },
        [&](std::size_t i) { return rows.weight(i); }, rows.w != nullptr,
        share);
  };
  const auto [q, scale] = loss.pinball_;
  const double share = chance.share(chance.case_weight());
  const double z = std::sqrt(q * (1 - q) * share);
  const double move = (quantile(q + z) - quantile(q - z)) / 2;
  return std::max(scale * chance.weight * move * z / 2, share * loss.loss_);
}

}  // namespace cartreg
