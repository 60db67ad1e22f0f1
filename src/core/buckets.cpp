#include "buckets.h"

#include <algorithm>
#include <cmath>

#include "sort.h"

namespace cartreg {
namespace {

constexpr std::size_t kProbes = 4096;
constexpr int kCells = 8192;
constexpr std::size_t kBlock = 2048;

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

// The top value of every bucket but the last. A frequent value gets a bucket to
// itself, which never needs refining.
std::vector<double> quantile_edges(const Buffer<Keyed>& values, Index most) {
  for (std::size_t size = 1;; size = std::max(size + 1, size * 9 / 8)) {
    std::vector<double> edges;
    std::size_t opened = 0;
    for (std::size_t first = 0, last = 0;
         first < values.size() && edges.size() < most; first = last) {
      while (last < values.size() && values[last].key == values[first].key)
        ++last;
      if (opened < first && last - first >= size)
        edges.push_back(values[first - 1].key);
      if (last - opened >= size && last < values.size()) {
        edges.push_back(values[last - 1].key);
        opened = last;
      }
    }
    if (edges.size() < most) return edges;
  }
}

// Finds a value's bucket. A table over equal cells of the range leaves few
// edges to search among, and usually none.
class BucketFinder {
 public:
  BucketFinder(const Column& column, const Rows& rows, Index most)
      : before_(kCells + 1) {
    if (column.scale != Scale::kCategory) {
      edges_ = quantile_edges(probe(column, rows), most);
    } else if (column.levels <= kMissingBucket) {
      for (Index code = 1; code < column.levels; ++code) edges_.push_back(code);
    }
    if (edges_.size() > 1) {
      origin_ = edges_.front();
      stretch_ = (kCells - 3) / (edges_.back() - origin_);
    } else if (!edges_.empty()) {
      origin_ = edges_.front();
    }
    if (!std::isnormal(stretch_)) stretch_ = 1;
    for (const double edge : edges_) ++before_[cell(edge) + 1];
    for (int c = 0; c < kCells; ++c) before_[c + 1] += before_[c];
  }

  Index count() const { return static_cast<Index>(edges_.size()) + 1; }

  void assign(const double* values, const Index* rows, std::size_t n,
              Pack* packs, Index slot, BucketedColumn& column) const {
    const std::uint8_t* before = before_.data();
    const double* edges = edges_.data();
    for (std::size_t i = 0; i < n; ++i) {
      const double x = values[rows[i]];
      if (std::isnan(x)) {
        packs[i][slot] = kMissingBucket;
        column.has_missing = true;
        continue;
      }
      const int c = cell(x);
      std::size_t bucket = before[c];
      if (bucket != before[c + 1]) {
        bucket =
            std::lower_bound(edges + bucket, edges + before[c + 1], x) - edges;
      }
      column.lowest[bucket] = std::min(column.lowest[bucket], x);
      column.highest[bucket] = std::max(column.highest[bucket], x);
      packs[i][slot] = static_cast<std::uint8_t>(bucket);
    }
  }

 private:
  int cell(double x) const {
    return static_cast<int>(
        std::min(std::max((x - origin_) * stretch_ + 1, 0.0), kCells - 1.0));
  }

  std::vector<double> edges_;
  std::vector<std::uint8_t> before_;  // how many edges lie in earlier cells
  double origin_ = 0;
  double stretch_ = 1;
};

}  // namespace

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
      finders.emplace_back(source[slot], rows, most);
      const bool too_many = source[slot].scale == Scale::kCategory &&
                            source[slot].levels > kMissingBucket;
      target[slot].count = too_many ? 0 : finders.back().count();
      target[slot].lowest.fill(kInfinity);
      target[slot].highest.fill(-kInfinity);
    }
    packs[k].resize(rows.size());
    for (std::size_t start = 0; start < rows.size(); start += kBlock) {
      workers.monitor().check();
      for (Index slot = 0; slot < finders.size(); ++slot) {
        finders[slot].assign(source[slot].values, rows.data() + start,
                             std::min(kBlock, rows.size() - start),
                             packs[k].data() + start, slot, target[slot]);
      }
    }
  });
}

Sides Buckets::sides(const Split& split, const NodeRows& rows,
                     const Pack* packs) const {
  constexpr std::uint8_t kDivided = 2;
  const BucketedColumn& column = columns_[split.column];
  std::array<std::uint8_t, kBuckets> side_of;
  side_of.fill(kDivided);
  for (Index b = 0; b < column.count; ++b) {
    const bool left = split.goes_left(column.lowest[b]);
    if (left == split.goes_left(column.highest[b])) side_of[b] = left ? 1 : 0;
  }
  side_of[kMissingBucket] = split.missing_left ? 1 : 0;

  const Index slot = slot_of(split.column);
  const Index n = rows.n;
  Sides sides{Buffer<std::uint8_t>(n)};
  std::uint8_t* left = sides.left.data();
  Index count = 0;
  for (Index i = 0; i < n; ++i) {
    std::uint8_t side = side_of[packs[i][slot]];
    if (side == kDivided)
      side = split.goes_left(rows.x(split.column, i)) ? 1 : 0;
    left[i] = side;
    count += side;
  }
  sides.left_count = count;
  return sides;
}

Packs subset_packs(const Packs& all, const Rows& all_rows, const Rows& subset) {
  Packs packs(all.size());
  for (std::size_t k = 0; k < all.size(); ++k) {
    packs[k].resize(subset.size());
    for (std::size_t i = 0, kept = 0; kept < subset.size(); ++i) {
      packs[k][kept] = all[k][i];
      kept += static_cast<std::size_t>(all_rows[i] == subset[kept]);
    }
  }
  return packs;
}

}  // namespace cartreg
