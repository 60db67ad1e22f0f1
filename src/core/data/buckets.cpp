#include "core/data/buckets.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <optional>

#include "core/util/sort_by_key.h"

namespace cartreg {
namespace {

constexpr std::size_t kProbes = 4096;
constexpr int kCells = 65536;
constexpr std::size_t kRowsAtOnce = 2048;

// The sorted finite values of some rows spread over the sample.
Buffer<Keyed> probe(const Column& column, const Rows& rows) {
  const std::size_t count = std::min(rows.size(), kProbes);
  Buffer<Keyed> values;
  values.reserve(count);
  for (std::size_t k = 0; k < count; ++k) {
    // Steps of the golden ratio do not fall in with a period in the data.
    const std::uint64_t turn = (k * 2654435769U) & 0xFFFFFFFFU;
    const double x =
        column
            .values[rows[count < rows.size() ? (turn * rows.size()) >> 32 : k]];
    if (std::isfinite(x)) values.push_back({x, 0});
  }
  Buffer<Keyed> spare(values.size());
  sort_by_key(values.data(), spare.data(), values.size());
  return values;
}

// The top value of each bucket, for at most `most` of them. A frequent value
// gets a bucket that can hold nothing else, and so never needs refining.
std::vector<double> quantile_edges(const Buffer<Keyed>& values, Index most) {
  // Small buckets suit a column of few values; for any other, skip to equal
  // shares.
  const std::size_t share = values.size() / most + 1;
  const auto next_size = [=](std::size_t size) {
    return std::max(share, size + size / 8 + 1);
  };
  std::vector<double> edges;
  for (std::size_t size = 2; edges.empty() || edges.size() > most;
       size = next_size(size)) {
    edges.clear();
    std::size_t opened = 0;
    for (std::size_t first = 0, last = 0;
         first < values.size() && edges.size() < most; first = last) {
      const double x = values[first].key;
      while (last < values.size() && values[last].key == x) ++last;
      if (last - first >= size) {
        const double below = std::nextafter(x, -kInfinity);
        if (edges.empty() || edges.back() < below) edges.push_back(below);
      }
      if (last - opened >= size) {
        edges.push_back(x);
        opened = last;
      }
    }
    edges.push_back(kInfinity);
  }
  return edges;
}

// Spans the edges, and a little more for the two outer buckets.
Grid grid_for(const BucketedColumn& column) {
  if (column.count < 2) return {};
  const double first = column.spans[0].highest;
  const double range = column.spans[column.count - 2].highest - first;
  const Grid grid{first - range / 128, kCells / (range + range / 64),
                  kCells - 1};
  return std::isnormal(grid.stretch) && std::isfinite(grid.origin) ? grid
                                                                   : Grid();
}

// Finds values' buckets by a table of runs of four cells, of which nearly all
// lie within one bucket.
class BucketFinder {
 public:
  explicit BucketFinder(const BucketedColumn& column)
      : grid_(column.grid), first_(kCells / 4) {
    const Index edges = std::max<Index>(column.count, 1) - 1;
    edges_.fill(kInfinity);
    for (Index b = 0; b < edges; ++b) edges_[b] = column.spans[b].highest;
    for (Index b = 0, from = 0; b <= edges; ++b) {
      const Index to = b < edges ? run_of(edges_[b]) + 1 : kCells / 4;
      std::fill(first_.begin() + from, first_.begin() + to,
                static_cast<std::uint8_t>(b));
      from = to;
    }
    whole_ = first_;
    whole_[run_of(kNaN)] = kDivided;
    for (Index b = 0; b < edges; ++b) whole_[run_of(edges_[b])] = kDivided;
  }

  // Returns whether any of the values, at most `kRowsAtOnce`, is missing.
  [[gnu::noinline]] bool assign(const double* x, std::size_t n,
                                std::uint16_t* cells, Pack* packs, Index slot,
                                const Kernels& kernels) const {
    kernels.find_cells(x, n, grid_, cells);
    const std::uint8_t* whole = whole_.data();
    std::array<std::uint16_t, kRowsAtOnce> divided;
    std::size_t count = 0;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < n; ++i) {
      const std::size_t bucket = whole[cells[i] / 4];
      packs[i][slot] = static_cast<std::uint8_t>(bucket);
      divided[count] = static_cast<std::uint16_t>(i);
      count += (bucket + 1) / kBuckets;  // 1 if it is `kDivided`
    }
    const std::uint8_t* first = first_.data();
    bool missing = false;
    for (std::size_t k = 0; k < count; ++k) {
      const std::size_t i = divided[k];
      std::size_t bucket = first[cells[i] / 4];
      bucket += static_cast<std::size_t>(x[i] > edges_[bucket]);
      if (!(x[i] <= edges_[bucket])) {
        bucket = search(x[i]);
        missing |= bucket == kMissingBucket;
      }
      packs[i][slot] = static_cast<std::uint8_t>(bucket);
    }
    return missing;
  }

 private:
  static constexpr std::uint8_t kDivided = kMissingBucket;

  Index run_of(double x) const { return grid_.cell(x) / 4; }

  std::size_t search(double x) const {
    if (std::isnan(x)) return kMissingBucket;
    std::size_t bucket = 0;
    for (std::size_t step = kBuckets / 2; step > 0; step /= 2) {
      bucket += step * static_cast<std::size_t>(x > edges_[bucket + step - 1]);
    }
    return bucket;
  }

  std::array<double, kBuckets> edges_;  // the top of each bucket
  Grid grid_;
  Buffer<std::uint8_t> first_;  // the first bucket in each run
  Buffer<std::uint8_t> whole_;  // the same, or `kDivided` if it has an edge
};

}  // namespace

BucketedColumn bucket_column(const Column& column, const Rows& rows,
                             Index most) {
  BucketedColumn target;
  if (column.scale == Scale::kCategory) {
    if (column.levels > kMissingBucket) return target;
    target.count = column.levels;
    for (Index b = 0; b < target.count; ++b)
      target.spans[b] = {b + 1.0, b + 1.0};
    target.grid = grid_for(target);
    return target;
  }
  double lowest = -kInfinity;
  for (const double edge : quantile_edges(probe(column, rows), most)) {
    target.spans[target.count++] = {lowest, edge};
    lowest = std::nextafter(edge, kInfinity);
  }
  target.spans[kMissingBucket] = {kNaN, kNaN};
  for (Index b = 0; b < target.count; b += kGroupSize) {
    target.spans[kBuckets + b / kGroupSize] = {
        target.spans[b].lowest,
        target.spans[std::min(b + kGroupSize, target.count) - 1].highest};
  }
  target.grid = grid_for(target);
  return target;
}

// In fixed point, where `start` may wrap around.
Slicing::Slicing(const BucketedColumn& column, Index bucket, Index first,
                 Index count) {
  const Index lowest = column.grid.cell(column.spans[bucket].lowest);
  const Index highest = column.grid.cell(column.spans[bucket].highest);
  stretch = (count << 16) / (highest - lowest + 1);
  start = (first << 16) - lowest * stretch;
}

Buckets::Buckets(const Sample& sample, Index most, Packs& packs,
                 const Workers& workers)
    : columns_(sample.table().width()),
      height_(sample.table().rows),
      cells_(height_ * columns_.size()) {
  const Index width = sample.table().width();
  const Rows& rows = sample.rows();
  packs.resize((width + 7) / 8);
  per_pack_ = (width - 1) / static_cast<Index>(packs.size()) + 1;

  const Kernels kernels;
  const bool are_adjacent =
      rows.back() - rows.front() + 1 == rows.size() &&
      std::adjacent_find(rows.begin(), rows.end()) == rows.end();

  const auto fill = [&](Index pack, const Workers& team) {
    const Column* source = &sample.table().columns[first_column(pack)];
    BucketedColumn* target = &columns_[first_column(pack)];
    std::vector<std::optional<BucketFinder>> finders(columns_in(pack));
    team.for_each(finders.size(), [&](std::size_t slot) {
      target[slot] = bucket_column(source[slot], rows, most);
      finders[slot].emplace(target[slot]);
    });
    packs[pack].resize(rows.size());
    std::atomic<unsigned> missing{0};
    const auto assign = [&](Index slot, const double* x, Index n,
                            std::uint16_t* cells, Pack* own) {
      if (finders[slot]->assign(x, n, cells, own, slot, kernels))
        missing |= 1U << slot;
    };
    team.for_blocks(rows.size(), kRowsAtOnce, [&](Index first, Index n) {
      Pack* own = packs[pack].data() + first;
      std::fill_n(own, n, Pack{});
      const Index* row = rows.data() + first;
      std::array<double, kRowsAtOnce> x;
      std::array<std::uint16_t, kRowsAtOnce> found;
      for (Index slot = 0; slot < finders.size(); ++slot) {
        const double* values = source[slot].values;
        std::uint16_t* cells = &cells_[(first_column(pack) + slot) * height_];
        if (are_adjacent) {
          assign(slot, values + *row, n, cells + *row, own);
          continue;
        }
        for (Index i = 0; i < n; ++i) x[i] = values[row[i]];
        assign(slot, x.data(), n, found.data(), own);
        // The copies of a row may lie in two blocks, and only one may write.
        for (Index i = 0; i < n; ++i) {
          if (first == 0 || row[i] != row[-1]) cells[row[i]] = found[i];
        }
      }
    });
    for (Index slot = 0; slot < finders.size(); ++slot)
      target[slot].has_missing = (missing >> slot & 1U) != 0;
  };
  workers.for_columns(packs.size(), fill);
  for (Index j = 0; j < width; ++j) {
    if (columns_[j].count == 0) unbucketed_.push_back(j);
  }
}

Packs subset_packs(const Packs& all, const Rows& all_rows, const Rows& subset) {
  const Rows places = places_in(all_rows, subset);
  Packs packs(all.size());
  for (std::size_t k = 0; k < all.size(); ++k) {
    packs[k].resize(subset.size());
    for (std::size_t i = 0; i < subset.size(); ++i)
      packs[k][i] = all[k][places[i]];
  }
  return packs;
}

}  // namespace cartreg
