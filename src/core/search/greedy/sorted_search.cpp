#include "core/search/greedy/sorted_search.h"

#include <cmath>
#include <numeric>

#include "core/util/sort_by_key.h"

namespace cartreg {

void sort_column(const NodeRows& rows, Index j, Entry* entries) {
  const Column& column = rows.table->columns[j];
  Buffer<Keyed> items(2 * std::size_t{rows.n});
  Index observed = 0;
  Index missing = rows.n;
  for (Index i = 0; i < rows.n; ++i) {
    const double x = column.values[rows.row[i]];
    if (std::isnan(x)) {
      entries[--missing] = {i, SortedColumns::kMissingRank};
    } else {
      items[observed++] = {x, i};
    }
  }
  sort_by_key(items.data(), items.data() + rows.n, observed);
  if (column.scale == Scale::kCategory) {
    for (Index i = 0; i < observed; ++i) {
      entries[i] = {items[i].id, static_cast<Index>(items[i].key)};
    }
    return;
  }
  Index rank = 0;
  for (Index i = 0; i < observed; ++i) {
    rank += static_cast<Index>(i > 0 && items[i - 1].key < items[i].key);
    entries[i] = {items[i].id, rank};
  }
}

void sort_open_buckets(const NodeRows& rows, Index j, const Pack* packs,
                       Index slot, const std::array<Index, kBuckets>& sizes,
                       const OpenBuckets& open, Entry* entries) {
  // A rank is the place at which a run of rows that no cut parts begins.
  std::array<Index, kBuckets> next;
  std::array<Index, kBuckets> rank;
  for (Index b = 0, start = 0, run = 0; b < kBuckets; start += sizes[b++]) {
    next[b] = start;
    rank[b] = b == kMissingBucket ? SortedColumns::kMissingRank : run;
    if (open[b]) run = start + sizes[b];
  }
  for (Index i = 0; i < rows.n; ++i) {
    const Index b = packs[i][slot];
    entries[next[b]++] = {i, rank[b]};
  }
  Buffer<Keyed> items;
  for (Index b = 0; b < kMissingBucket; ++b) {
    if (!open[b]) continue;
    const Index n = sizes[b];
    const Index start = next[b] - n;
    items.resize(2 * std::size_t{n});
    for (Index i = 0; i < n; ++i) {
      const Index position = entries[start + i].position;
      items[i] = {rows.x(j, position), position};
    }
    sort_by_key(items.data(), items.data() + n, n);
    for (Index i = 0, run = start; i < n; ++i) {
      if (i > 0 && items[i - 1].key < items[i].key) run = start + i;
      entries[start + i] = {items[i].id, run};
    }
  }
}

SortedColumns::SortedColumns(const NodeRows& rows, Index begin,
                             const Workers& workers)
    : begin_(begin),
      height_(rows.n),
      width_(rows.table->width()),
      entries_(std::size_t{height_} * width_) {
  workers.for_each(width_, [&](std::size_t j) {
    workers.monitor().check();
    sort_column(rows, static_cast<Index>(j), entries_.data() + j * height_);
  });
}

SortedColumns::SortedColumns(const SortedColumns& all, const Rows& all_rows,
                             const Rows& subset)
    : begin_(0),
      height_(static_cast<Index>(subset.size())),
      width_(all.width_) {
  // The copies of the row at position i are from first[i] to first[i + 1].
  std::vector<Index> first(all_rows.size() + 1);
  for (const Index place : places_in(all_rows, subset)) ++first[place + 1];
  std::partial_sum(first.begin(), first.end(), first.begin());
  entries_.reserve(std::size_t{height_} * width_);
  for (const Entry& entry : all.entries_) {
    for (Index i = first[entry.position]; i < first[entry.position + 1]; ++i)
      entries_.push_back({i, entry.rank});
  }
}

// No value is read: a category's rank is its code, and a number's left rows are
// the first in its order.
Sides SortedColumns::sides(const Choice& choice, Index begin, Index n) const {
  const Split& split = choice.split;
  Run run = column(split.column, begin, n);
  Sides sides{Buffer<std::uint8_t>(n, 0), choice.left_rows};
  std::uint8_t* left = sides.left.data();
  Index due = choice.left_rows;
  while (split.missing_left && (run.last - 1)->rank == kMissingRank) {
    left[(--run.last)->position] = 1;
    --due;
  }
  if (split.levels.empty()) {
    for (const Entry& entry : Run{run.first, run.first + due})
      left[entry.position] = 1;
    return sides;
  }
  for (const Entry* entry = run.first; due > 0;) {
    const Index code = entry->rank;
    const std::uint8_t side = split.goes_left(code) ? 1 : 0;
    for (; entry != run.last && entry->rank == code; ++entry, due -= side)
      left[entry->position] = side;
  }
  return sides;
}

void SortedColumns::partition(Index begin, const Sides& sides,
                              const Workers& workers) {
  // Each row's position in its child, doubled, plus 1 if that is the left one.
  const Index n = sides.size();
  Scratch<Index> moves(n);
  Index* const move = moves.data();
  Index lefts = 0;
  for (Index i = 0; i < n; ++i) {
    const Index side = sides.left[i];
    move[i] = 2 * (side * lefts + (1 - side) * (i - lefts)) + side;
    lefts += side;
  }

  const std::size_t batches = std::min<std::size_t>(width_, workers.threads());
  workers.for_each(batches, [&](std::size_t batch) {
    Scratch<Entry> spare(n - sides.left_count + 1);
    for (std::size_t j = batch; j < width_; j += batches) {
      Entry* to_left = entries_.data() + offset(static_cast<Index>(j), begin);
      Entry* to_right = spare.data();
      for (const Entry& entry : Run{to_left, to_left + n}) {
        const std::size_t side = move[entry.position] & 1U;
        const Entry moved{move[entry.position] / 2, entry.rank};
        *to_left = moved;
        *to_right = moved;
        to_left += side;
        to_right += 1 - side;
      }
      std::copy(spare.data(), to_right, to_left);
    }
  });
}

}  // namespace cartreg
