#include "core/source/memory/opener.h"

#include <cmath>
#include <stdexcept>
#include <utility>

namespace cartreg {
namespace {

// Fewer rows than these are fetched, or sorted, sooner than their column is
// bounded again.
constexpr Index kFewestSliced = 64;
constexpr Index kFewestParted = 200;
// The buckets of a smaller node are too small to be worth slicing them all.
constexpr Index kFewestRough = 2048;
constexpr Index kFirstSlice = kBuckets + kGroups;

// The finer bins for a bin of n rows.
Index finer_count(Index n) { return std::min<Index>(n / 6 + 1, 32); }

// Calls expand(bin) to append what takes the place of each open bin. A stretch
// of closed bins of many values holds no cut that can win, not even at its
// edges. It becomes one bin, with a span that cannot be opened.
template <class Expand>
void replace_open_bins(Histogram& column, std::size_t more, Expand&& expand) {
  const Index observed = column.observed();
  const Buffer<Bin> bins = std::exchange(column.bins, {});
  const Buffer<double> extra = std::exchange(column.extra, {});
  const std::size_t width = extra.size() / bins.size();
  column.bins.reserve(bins.size() + more);
  column.extra.reserve((bins.size() + more) * width);
  auto open = column.open.begin();
  bool merging = false;
  for (Index i = 0; i < bins.size(); ++i) {
    const Bin& bin = bins[i];
    const double* own = extra.data() + i * width;
    if (open != column.open.end() && *open == i) {
      ++open;
      merging = false;
      expand(bin);
      continue;
    }
    const bool merges = i < observed && column.spans[bin.bucket].lowest !=
                                            column.spans[bin.bucket].highest;
    if (std::exchange(merging, merges) && merges) {
      Bin& last = column.bins.back();
      last = {kMissingBucket, last.n + bin.n, last.weight + bin.weight,
              last.sum + bin.sum, last.absolute + bin.absolute};
      double* to = column.extra.data() + column.extra.size() - width;
      for (std::size_t c = 0; c < width; ++c) to[c] += own[c];
    } else {
      column.bins.push_back(bin);
      if (merges) column.bins.back().bucket = kMissingBucket;
      for (std::size_t c = 0; c < width; ++c) column.extra.push_back(own[c]);
    }
  }
}

// For each of `names` names, the place in `open` of its bin, or `kUnlimited`.
std::vector<Index> open_places(const Histogram& column, std::size_t names) {
  std::vector<Index> places(names, kUnlimited);
  for (Index k = 0; k < column.open.size(); ++k)
    places[column.bins[column.open[k]].bucket] = k;
  return places;
}

}  // namespace

Opener::Opener(const BucketedRows& node, BucketSums& sums, const Totals& totals,
               std::vector<Histogram>& columns, const Workers& workers)
    : node_(node),
      sums_(sums),
      totals_(totals),
      columns_(columns),
      offset_(sums.scale.offset_of(cells_of(0), totals)),
      progress_(node.rows.table->width()) {
  columns.resize(progress_.size());
  workers.for_values(columns.size() * kGroups)
      .for_each(columns.size(), [&](std::size_t j) { read(j); });
}

FixedPoint::Buckets Opener::cells_of(Index j) const {
  const Buffer<Lanes>& by_level = sums_.finer[j];
  if (node_.buckets.column(j).count > 0)
    return {&sums_.cells[std::size_t{j} * kBuckets], sums_.stride(), 0,
            kBuckets};
  const Index count = by_level.size() / sums_.scale.cells_per_bucket();
  return {by_level.data(), count, 0, count};
}

void Opener::read(Index j) {
  const FixedPoint& scale = sums_.scale;
  const BucketedColumn& bucketed = node_.buckets.column(j);
  Histogram& column = columns_[j];
  column.y = node_.rows.y;
  column.w = node_.rows.w;
  column.spans = bucketed.spans.data();
  column.is_rough = node_.rows.n >= kFewestRough;
  FixedPoint::Buckets all = cells_of(j);
  const Index missing = all.count - 1;
  if (node_.rows.table->columns[j].scale == Scale::kCategory ||
      bucketed.count <= kGroups) {
    if (bucketed.count > 0) all.count = bucketed.count;
    scale.read({all.cells, all.stride, 0, std::min(all.count, missing)},
               totals_, offset_, column);
  } else {
    Scratch<Lanes> groups(std::size_t{kGroups} * scale.cells_per_bucket());
    Lanes* group = groups.data();
    for (std::size_t k = 0; k < scale.cells_per_bucket(); ++k) {
      const Lanes* cell = all.cells + k * all.stride;
      for (Index g = 0; g < kGroups; ++g, cell += kGroupSize) {
        *group++ = ((cell[0] + cell[1]) + (cell[2] + cell[3])) +
                   ((cell[4] + cell[5]) + (cell[6] + cell[7]));
      }
      group[-1] -= cell[-1];
    }
    column.bins.reserve(kGroups + 1);
    scale.read({groups.data(), kGroups, 0, kGroups}, totals_, offset_, column);
    for (Bin& bin : column.bins) bin.bucket += kBuckets;
    column.is_rough = true;
    progress_[j].step = Progress::kGrouped;
  }
  const Index observed = column.size();
  if (bucketed.has_missing || bucketed.count == 0)
    scale.read({all.cells, all.stride, missing, 1}, totals_, offset_, column);
  column.has_missing = column.size() > observed;

  Index rows = 0;
  for (const Bin& bin : column.bins) rows += bin.n;
  if (rows != totals_.n)
    throw std::runtime_error("The buckets do not add up to their node.");
}

void Opener::open(const Workers& workers) {
  std::vector<Index> whole;
  std::vector<Index> asked;
  std::vector<BucketSet> sets;
  std::size_t rows = 0;
  bool ungroups = false;
  const auto is_waiting = [&](Index j) {
    return !columns_[j].open.empty() && columns_[j].rows.empty();
  };
  for (Index j = 0; j < columns_.size(); ++j) {
    if (!is_waiting(j) || progress_[j].step != Progress::kGrouped) continue;
    ungroup(j);
    ungroups = true;
  }
  // That raises the floor, which may close the other columns.
  if (ungroups) return;

  for (Index j = 0; j < columns_.size(); ++j) {
    if (!is_waiting(j)) continue;
    const Histogram& column = columns_[j];
    const Progress& progress = progress_[j];
    if (progress.step == Progress::kParted) {
      take_parts(j);
      continue;
    }
    rows += column.open_rows;
    if (slices_whole(j)) {
      whole.push_back(j);
      continue;
    }
    asked.push_back(j);
    BucketSet& set = sets.emplace_back();
    for (const Index i : column.open) {
      const Index name = column.bins[i].bucket;
      set.add(name < kBuckets ? name : progress.buckets[name - kFirstSlice]);
    }
  }
  workers.for_values(rows).for_each(whole.size(), [&](std::size_t k) {
    workers.monitor().check();
    slice(whole[k], nullptr);
  });
  if (asked.empty()) return;

  // A block of a pack is read once from memory for all of its columns.
  const Index n = node_.rows.n;
  const std::size_t words = words_for(n);
  Buffer<Word> marks(words * asked.size());
  workers.for_values(n * asked.size() / 8)
      .for_blocks(n, 2048, [&](Index first, Index count) {
        for (std::size_t k = 0; k < asked.size(); ++k)
          node_.find(asked[k], sets[k], first, count,
                     &marks[k * words + first / 64]);
      });
  workers.for_values(rows).for_each(asked.size(), [&](std::size_t k) {
    const Index j = asked[k];
    const Histogram& column = columns_[j];
    if (column.open_rows > kMarkedAtOnce) workers.monitor().check();
    if (slices(j)) {
      slice(j, &marks[k * words]);
    } else {
      fetch(j, &marks[k * words]);
      if (column.open_rows >= kFewestParted + 4 * column.open.size()) part(j);
    }
  });
}

void Opener::ungroup(Index j) {
  Histogram& column = columns_[j];
  FixedPoint::Buckets group = cells_of(j);
  replace_open_bins(
      column, column.open.size() * kGroupSize, [&](const Bin& bin) {
        group.first = (bin.bucket - kBuckets) * kGroupSize;
        group.count = std::min(kGroupSize, kMissingBucket - group.first);
        sums_.scale.read(group, totals_, offset_, column);
      });
  column.is_rough = node_.rows.n >= kFewestRough;
  progress_[j].step = Progress::kBucketed;
}

// Appends the bins of some slices or parts, each named `first_name` plus its
// key.
void Opener::read_finer(Index j, const FixedPoint::Buckets& finer,
                        Index first_name) {
  Histogram& column = columns_[j];
  const Index before = column.size();
  sums_.scale.read(finer, totals_, offset_, column);
  for (Index i = before; i < column.size(); ++i)
    column.bins[i].bucket += first_name;
}

bool Opener::slices(Index j) const {
  return progress_[j].step == Progress::kBucketed &&
         columns_[j].open_rows >= kFewestSliced + 4 * columns_[j].open.size();
}

// Noise leaves most buckets open, in a node and in its children too. Then the
// slices of the whole column are summed, and theirs come by subtraction.
bool Opener::slices_whole(Index j) const {
  const std::size_t n = node_.rows.n;
  const std::size_t cells =
      std::size_t{kBuckets} * kSlices * sums_.scale.cells_per_bucket();
  return slices(j) && n >= 2 * cells &&
         (!sums_.finer[j].empty() || columns_[j].open_rows > n / 2);
}

// Without `marked` rows, it slices the whole column.
void Opener::slice(Index j, const Word* marked) {
  const BucketedColumn& bucketed = node_.buckets.column(j);
  Histogram& column = columns_[j];
  Progress& progress = progress_[j];
  progress.is_whole = marked == nullptr;
  const auto open = static_cast<Index>(column.open.size());
  const Index each =
      progress.is_whole ? kSlices : finer_count(column.open_rows / open);
  const Index keys = each * (progress.is_whole ? kBuckets : open);
  Slicings& slicings = *(progress.slicings = std::make_unique<Slicings>());
  progress.spans.resize(kFirstSlice + keys);
  std::copy(bucketed.spans.begin(), bucketed.spans.end(),
            progress.spans.begin());
  progress.buckets.resize(keys);
  std::vector<Index> firsts(open);
  for (Index k = 0; k < open; ++k) {
    const Index bucket = column.bins[column.open[k]].bucket;
    const Index first = firsts[k] = each * (progress.is_whole ? bucket : k);
    slicings[bucket] = {bucketed, bucket, first, each};
    // A slice holds nothing that its bucket could not.
    std::fill_n(&progress.spans[kFirstSlice + first], each,
                bucketed.spans[bucket]);
    std::fill_n(&progress.buckets[first], each,
                static_cast<std::uint8_t>(bucket));
  }

  Buffer<Lanes> own;
  if (!progress.is_whole) {
    KeyedSums sums(node_.rows, sums_.scale, keys, own);
    each_marked(marked, node_.rows.n, [&](const Index* at, Index count) {
      std::array<Index, kMarkedAtOnce> found;
      node_.find_slices(j, slicings, at, count, found.data());
      sums.add(at, found.data(), count);
    });
  } else if (sums_.finer[j].empty()) {
    sum_finer(node_, j, sums_);
  }
  const Lanes* cells = (progress.is_whole ? sums_.finer[j] : own).data();
  const Index* first = firsts.data();
  replace_open_bins(column, std::size_t{each} * open, [&](const Bin& /*bin*/) {
    read_finer(j, {cells, keys, *first++, each}, kFirstSlice);
  });
  column.spans = progress.spans.data();
  column.is_rough = false;
  progress.step = Progress::kSliced;
}

// Sets the column's `rows`, and `parts` to the place in `open` of each one's
// bin.
void Opener::fetch(Index j, const Word* marked) {
  Histogram& column = columns_[j];
  Progress& progress = progress_[j];
  const bool is_sliced = progress.step == Progress::kSliced;
  const std::vector<Index> places =
      open_places(column, is_sliced ? progress.spans.size() : kBuckets);
  const Pack* packs = node_.packs_of(j);
  const Index slot = node_.buckets.slot_of(j);
  const Index* row = node_.rows.row;
  const Index* place_of = places.data() + (is_sliced ? kFirstSlice : 0);
  column.rows.resize(column.open_rows + 1);
  progress.parts.resize(column.open_rows + 1);
  Keyed* found = column.rows.data();
  Index* place = progress.parts.data();
  each_marked(marked, node_.rows.n, [&](const Index* at, Index count) {
    std::array<Index, kMarkedAtOnce> keys;
    if (is_sliced)
      node_.find_slices(j, *progress.slicings, at, count, keys.data());
    for (Index k = 0; !is_sliced && k < count; ++k)
      keys[k] = packs[at[k]][slot];
    for (Index k = 0; k < count; ++k) {
      found->id = at[k];
      *place = place_of[keys[k]];
      const std::size_t is_open = *place != kUnlimited ? 1 : 0;
      found += is_open;
      place += is_open;
    }
  });
  column.rows.pop_back();
  const double* values = node_.rows.table->columns[j].values;
  for (Keyed& one : column.rows) one.key = values[row[one.id]];
}

// Cuts each open bin into equal parts of the range of its rows, and keeps them.
void Opener::part(Index j) {
  Histogram& column = columns_[j];
  Progress& progress = progress_[j];
  progress.rows = std::exchange(column.rows, {});
  const Keyed* rows = progress.rows.data();
  Index* parts = progress.parts.data();
  constexpr Span kEmpty{kInfinity, -kInfinity};
  const auto widen = [](Span& span, double x) {
    span = {std::min(span.lowest, x), std::max(span.highest, x)};
  };
  std::vector<Span> ranges(column.open.size(), kEmpty);
  for (Index k = 0; k < column.open_rows; ++k)
    widen(ranges[parts[k]], rows[k].key);

  std::vector<Grid> grids;
  std::vector<Index> firsts{0};
  for (const Index i : column.open) {
    const Span& range = ranges[grids.size()];
    const Index count = finer_count(column.bins[i].n);
    const Grid grid{range.lowest, count / (range.highest - range.lowest),
                    count - 1.0};
    grids.push_back(std::isnormal(grid.stretch) ? grid : Grid());
    firsts.push_back(firsts.back() + count);
  }
  if (progress.spans.empty())
    progress.spans.assign(column.spans, column.spans + kFirstSlice);
  const auto first_name = static_cast<Index>(progress.spans.size());
  progress.spans.resize(first_name + firsts.back(), kEmpty);
  column.spans = progress.spans.data();

  Buffer<Lanes> cells;
  KeyedSums sums(node_.rows, sums_.scale, firsts.back(), cells);
  for (Index first = 0; first < column.open_rows; first += kMarkedAtOnce) {
    const Index count = std::min(kMarkedAtOnce, column.open_rows - first);
    std::array<Index, kMarkedAtOnce> positions;
    std::array<Index, kMarkedAtOnce> keys;
    for (Index k = 0; k < count; ++k) {
      const Keyed& row = rows[first + k];
      Index& part = parts[first + k];
      positions[k] = row.id;
      keys[k] = firsts[part] + grids[part].cell(row.key);
      part = first_name + keys[k];
      widen(progress.spans[part], row.key);
    }
    sums.add(positions.data(), keys.data(), count);
  }
  const Index* first = firsts.data();
  replace_open_bins(column, firsts.back(), [&](const Bin& /*bin*/) {
    read_finer(j, {cells.data(), firsts.back(), first[0], first[1] - first[0]},
               first_name);
    ++first;
  });
  column.is_rough = false;
  progress.step = Progress::kParted;
}

void Opener::take_parts(Index j) {
  Histogram& column = columns_[j];
  const Progress& progress = progress_[j];
  const std::vector<Index> places = open_places(column, progress.spans.size());
  column.rows.resize(column.open_rows);
  for (Index i = 0, count = 0; count < column.open_rows; ++i) {
    column.rows[count] = progress.rows[i];
    count += places[progress.parts[i]] != kUnlimited ? 1 : 0;
  }
}

}  // namespace cartreg
