#include "core/data/buckets.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/util/sort_by_key.h"

namespace cartreg {
namespace {

constexpr std::size_t kProbes = 4096;
constexpr int kCells = 2048;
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

// Finds a value's bucket. A table over equal cells of the range gives the first
// edge that could be its own, and nearly always it is that or the next.
class BucketFinder {
 public:
  BucketFinder(const Column& column, BucketedColumn& target)
      : values_(column.values), target_(&target), before_(kCells + 1) {
    edges_.fill(kInfinity);
    if (target.count < 2) return;
    for (Index b = 0; b < target.count; ++b)
      edges_[b] = target.spans[b].highest;
    const std::vector<double> edges(edges_.begin(),
                                    edges_.begin() + target.count - 1);
    const double stretch = (kCells - 1) / (edges.back() - edges.front());
    if (std::isnormal(stretch)) cells_ = {edges.front(), stretch};
    for (const double edge : edges) ++before_[cells_.of(edge) + 1];
    std::partial_sum(before_.begin(), before_.end(), before_.begin());
  }

  void assign(const Index* rows, std::size_t n, Pack* packs, Index slot) const {
    const double* values = values_;
    const double* edges = edges_.data();
    const std::uint8_t* before = before_.data();
    const Cells cells = cells_;
    for (std::size_t i = 0; i < n; ++i) {
      const double x = values[rows[i]];
      std::size_t bucket = before[cells.of(x)];
      bucket += static_cast<std::size_t>(x > edges[bucket]);
      if (!(x <= edges[bucket])) bucket = search(x);
      packs[i][slot] = static_cast<std::uint8_t>(bucket);
    }
  }

 private:
  struct Cells {
    double origin = 0;
    double stretch = 1;

    int of(double x) const {
      const double cell = (x - origin) * stretch;
      const double above = cell > 0 ? cell : 0;  // which takes NaN to 0
      return static_cast<int>(above < kCells - 1 ? above : kCells - 1);
    }
  };

  std::size_t search(double x) const {
    if (std::isnan(x)) {
      target_->has_missing = true;
      return kMissingBucket;
    }
    std::size_t bucket = 0;
    for (std::size_t step = kBuckets / 2; step > 0; step /= 2) {
      bucket += step * static_cast<std::size_t>(x > edges_[bucket + step - 1]);
    }
    return bucket;
  }

  const double* values_;
  BucketedColumn* target_;
  std::array<double, kBuckets> edges_;  // the top of each bucket
  std::vector<std::uint8_t> before_;    // how many edges lie in earlier cells
  Cells cells_;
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
    return target;
  }
  double lowest = -kInfinity;
  for (const double edge : quantile_edges(probe(column, rows), most)) {
    target.spans[target.count++] = {lowest, edge};
    lowest = std::nextafter(edge, kInfinity);
  }
  return target;
}

Buckets::Buckets(const Sample& sample, Index most, Packs& packs,
                 const Workers& workers)
    : columns_(sample.table().width()) {
  const Index width = sample.table().width();
  const Rows& rows = sample.rows();
  packs.resize((width + 7) / 8);
  per_pack_ = (width - 1) / static_cast<Index>(packs.size()) + 1;

  workers.for_each(packs.size(), [&](std::size_t k) {
    const auto pack = static_cast<Index>(k);
    const Column* source = &sample.table().columns[first_column(pack)];
    BucketedColumn* target = &columns_[first_column(pack)];
    std::vector<BucketFinder> finders;
    for (Index slot = 0; slot < columns_in(pack); ++slot) {
      target[slot] = bucket_column(source[slot], rows, most);
      finders.emplace_back(source[slot], target[slot]);
    }
    packs[k].resize(rows.size());
    for (std::size_t start = 0; start < rows.size(); start += kRowsAtOnce) {
      workers.monitor().check();
      for (Index slot = 0; slot < finders.size(); ++slot) {
        finders[slot].assign(rows.data() + start,
                             std::min(kRowsAtOnce, rows.size() - start),
                             packs[k].data() + start, slot);
      }
    }
  });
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
