#include "core/search/greedy/sorted_search.h"

#include <cmath>
#include <numeric>

#include "core/util/pair.h"
#include "core/util/sort_by_key.h"

namespace cartreg {
namespace {

// What all the columns of a node share at one position.
struct ScanStep {
  double excess;  // n times the distance of that row's response from the mean
  double factor;  // turns a squared sum of those into the gain of that cut
};

// The best gains of two columns among their first `cuts`. No branch is taken.
Pair best_of_two(const Entry* a, const Entry* b, const ScanStep* steps,
                 Index cuts) {
  using Ranks = Index __attribute__((vector_size(16)));
  Pair sums{};
  Pair best{};
  Ranks ranks{a->rank, a->rank, b->rank, b->rank};
  for (std::size_t i = 0; i < cuts; ++i) {
    sums += Pair{steps[a[i].position].excess, steps[b[i].position].excess};
    const Ranks next{a[i + 1].rank, a[i + 1].rank, b[i + 1].rank,
                     b[i + 1].rank};
    const auto gains = reinterpret_cast<Ranks>(sums * sums * steps[i].factor);
    best = greater(best, reinterpret_cast<Pair>(
                             gains & ~reinterpret_cast<Ranks>(ranks == next)));
    ranks = next;
  }
  return best;
}

}  // namespace

RowMajorColumns::RowMajorColumns(const Table& table, const Workers& workers)
    : values_(std::size_t{table.rows} * table.width()), table_(table) {
  constexpr std::size_t kBlock = 1 << 15;
  const std::size_t width = table.width();
  workers.for_each((table.rows + kBlock - 1) / kBlock, [&](std::size_t block) {
    const std::size_t end =
        std::min<std::size_t>((block + 1) * kBlock, table.rows);
    for (std::size_t i = block * kBlock; i < end; ++i) {
      for (std::size_t j = 0; j < width; ++j)
        values_[i * width + j] = table.columns[j].values[i];
    }
  });
  for (Index j = 0; j < width; ++j) table_.columns[j].values = &values_[j];
}

bool RowMajorColumns::pays(const Sample& sample, const Settings& settings) {
  const Table& table = sample.table();
  const std::size_t values = std::size_t{table.rows} * table.width();
  return table.width() >= 4 && table.width() <= 32 && values >= 1 << 18 &&
         values < kUnlimited && 2 * sample.rows().size() > table.rows &&
         settings.max_leaves == kUnlimited &&
         std::max(settings.min_leaf, settings.min_split / 2) <= 128 &&
         table.rows >> std::min<Index>(settings.max_depth, 31) <= 128;
}

NodeRows RowMajorColumns::read(const NodeRows& rows, Index* places) const {
  const Index width = table_.width();
  for (Index i = 0; i < rows.n; ++i) places[i] = rows.row[i] * width;
  return {&table_, places, rows.y, rows.w, rows.n};
}

bool RowMajorColumns::differ(Index a, Index b) const {
  const std::size_t width = table_.width();
  return !std::equal(
      &values_[a * width], &values_[a * width] + width, &values_[b * width],
      [](double x, double y) { return !std::islessgreater(x, y); });
}

void sort_column(const NodeRows& rows, Index j, Entry* entries) {
  const Column column = rows.table->columns[j];
  Scratch<Keyed> room(2 * std::size_t{rows.n});
  Keyed* const items = room.data();
  const Index* const row = rows.row;
  Index observed = 0;
  Index missing = rows.n;
  for (Index i = 0, n = rows.n; i < n; ++i) {
    const double x = column.values[row[i]];
    if (std::isnan(x)) {
      entries[--missing] = {i, SortedColumns::kMissingRank};
    } else {
      items[observed++] = {x, i};
    }
  }
  sort_by_key(items, items + rows.n, observed);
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

// A left child of i rows, whose excesses sum to S, gains S^2 / (n i (n - i)).
void SortedColumns::best_gains(const SplitRules& node, const double* y,
                               Index begin, double scale, double* gains,
                               const Workers& workers) const {
  const Index n = node.n;
  // The codes of classes are summed exactly.
  const double centre = node.table.classes > 0 ? 0 : node.summary.free_value;
  double total = 0;
  for (Index i = 0; i < n; ++i) total += y[i] - centre;
  Index fewest = node.settings.min_leaf;
  while (fewest < n && !node.settings.allows_child(fewest, fewest)) ++fewest;
  Scratch<ScanStep> room(n);
  ScanStep* const steps = room.data();
  for (Index i = 0; i < n; ++i) {
    const double left = i + 1.0;
    steps[i] = {
        (y[i] - centre) * n - total,
        left < fewest || left == n ? 0 : scale / (left * (n - left) * n)};
  }

  const auto plain = [&](Index j) {
    const Run run = column(j, begin, n);
    return node.column(j).scale != Scale::kCategory &&
           node.column(j).direction == 0 &&
           (run.last - 1)->rank != kMissingRank &&
           run.first->rank != (run.last - 1)->rank;
  };
  Scratch<Index> chosen(width_);
  Index* const columns = chosen.data();
  Index count = 0;
  for (Index j = 0; j < width_; ++j) {
    gains[j] = kNaN;
    if (plain(j)) columns[count++] = j;
  }
  workers.for_each((count + 1) / 2, [&](std::size_t k) {
    if (n > 1000) workers.monitor().check();
    const Index a = columns[2 * k];
    const Index b = columns[std::min<std::size_t>(2 * k + 1, count - 1)];
    const Pair best = best_of_two(column(a, begin, n).first,
                                  column(b, begin, n).first, steps, n - fewest);
    // A gain of 0 may also mean that no cut is legal.
    if (best[0] > 0) gains[a] = best[0];
    if (best[1] > 0) gains[b] = best[1];
  });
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
  const std::uint8_t* const left = sides.left.data();
  Index lefts = 0;
  for (Index i = 0; i < n; ++i) {
    const Index side = left[i];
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
        const Index to = move[entry.position];
        const std::size_t side = to & 1U;
        const Entry moved{to / 2, entry.rank};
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
