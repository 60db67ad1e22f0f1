#include "core/source/memory/sum_rows.h"

#include <stdexcept>
#include <utility>

namespace cartreg {
namespace {

// The terms of a block of rows.
struct RowTerms {
  static constexpr Index kRows = 2048;

  RowTerms(const FixedPoint& scale, Index rows)
      : terms(std::size_t{std::min(rows, kRows)} * scale.planes()),
        places(scale.places() > 1 ? std::min(rows, kRows) : 0) {}

  Buffer<Lanes> terms;
  Buffer<Index> places;  // empty if there is only one
};

// What one plane of a block adds to the cells of one pack.
struct PackAddition {
  const Pack* packs;
  const Lanes* terms;
  const Index* places;
  Index n;
  Lanes* cells;
  std::size_t place_stride;
};

// This is the innermost loop of a large fit, so it is unrolled for each width.
template <bool Placed, std::size_t... Slot>
void add_slots(const PackAddition& addition,
               std::index_sequence<Slot...> /*slots*/) {
  const auto [packs, terms, places, n, cells, stride] = addition;
  for (std::size_t i = 0; i < n; ++i) {
    const Lanes term = terms[i];
    Lanes* own = Placed ? cells + places[i] * stride : cells;
    ((own[Slot * kBuckets + packs[i][Slot]] += term), ...);
  }
}

template <bool Placed, std::size_t Width = sizeof(Pack)>
void add_pack(const PackAddition& addition, Index slots) {
  if constexpr (Width > 1) {
    if (slots < Width) return add_pack<Placed, Width - 1>(addition, slots);
  }
  add_slots<Placed>(addition, std::make_index_sequence<Width>());
}

// Adds the rows from `begin` to `end` to the cells of some packs.
void add_rows(const BucketedRows& node, Index begin, Index end,
              Index first_pack, Index end_pack, BucketSums& sums,
              Monitor& monitor) {
  const FixedPoint& scale = sums.scale;
  RowTerms block(scale, end - begin);
  for (Index first = begin; first < end; first += RowTerms::kRows) {
    const Index n = std::min(RowTerms::kRows, end - first);
    if (first > begin) monitor.check();
    scale.terms(node.rows.part(first, n), block.terms.data(),
                block.places.data());
    for (Index pack = first_pack; pack < end_pack; ++pack) {
      const std::size_t column = node.buckets.first_column(pack);
      for (std::size_t plane = 0; plane < scale.planes(); ++plane) {
        const PackAddition addition{
            node.packs(pack) + first,
            block.terms.data() + plane * n,
            block.places.data(),
            n,
            sums.cells.data() + plane * sums.stride() + column * kBuckets,
            scale.planes() * sums.stride()};
        (block.places.empty()
             ? add_pack<false>
             : add_pack<true>)(addition, node.buckets.columns_in(pack));
      }
    }
  }
}

template <class Key>
void add_keyed(const NodeRows& rows, const FixedPoint& scale, std::size_t count,
               Buffer<Lanes>& cells, const Key& key) {
  cells.assign(count * scale.cells_per_bucket(), Lanes{});
  RowTerms block(scale, rows.n);
  Buffer<std::size_t> keys(std::min(rows.n, RowTerms::kRows));
  for (Index first = 0; first < rows.n; first += RowTerms::kRows) {
    const Index n = std::min(RowTerms::kRows, rows.n - first);
    scale.terms(rows.part(first, n), block.terms.data(), block.places.data());
    for (Index i = 0; i < n; ++i) keys[i] = key(first + i);
    for (Index i = 0; !block.places.empty() && i < n; ++i)
      keys[i] += count * scale.planes() * block.places[i];
    for (std::size_t plane = 0; plane < scale.planes(); ++plane) {
      Lanes* own = cells.data() + plane * count;
      const Lanes* terms = block.terms.data() + plane * n;
      for (Index i = 0; i < n; ++i) own[keys[i]] += terms[i];
    }
  }
}

}  // namespace

// Threads share the packs if there are many. Otherwise they share the rows, and
// all but one have cells of their own.
void sum_packs(const BucketedRows& node, BucketSums& sums,
               const Workers& workers) {
  const std::size_t n = node.rows.n;
  const std::size_t packs = node.tree_packs.size();
  const std::size_t threads = workers.threads();
  if (packs >= 4 * threads) {
    workers.for_each(threads, [&](std::size_t k) {
      add_rows(node, 0, n, packs * k / threads, packs * (k + 1) / threads, sums,
               workers.monitor());
    });
    return;
  }
  const std::size_t parts = std::min(
      threads, n / (RowTerms::kRows * std::size_t{sums.scale.places()}) + 1);
  std::vector<Buffer<Lanes>> others(parts - 1);
  workers.for_each(parts, [&](std::size_t k) {
    const auto add_to = [&](BucketSums& own) {
      add_rows(node, n * k / parts, n * (k + 1) / parts, 0, packs, own,
               workers.monitor());
    };
    if (k == 0) return add_to(sums);
    BucketSums own(sums.scale, sums.keyed.size());
    add_to(own);
    others[k - 1] = std::move(own.cells);
  });
  for (const Buffer<Lanes>& other : others) {
    Lanes* cell = sums.cells.data();
    for (const Lanes& part : other) *cell++ += part;
  }
}

void sum_keyed(const BucketedRows& node, Index j, BucketSums& sums) {
  const NodeRows& rows = node.rows;
  const Column& column = rows.table->columns[j];
  const auto x = [values = column.values, row = rows.row](Index i) {
    return values[row[i]];
  };
  if (column.scale == Scale::kCategory) {
    add_keyed(rows, sums.scale, std::size_t{column.levels} + 1, sums.keyed[j],
              [&](Index i) {
                return std::isnan(x(i)) ? column.levels
                                        : static_cast<Index>(x(i)) - 1;
              });
    return;
  }
  const SliceFinder slice(node.buckets.column(j));
  const Pack* packs = node.packs_of(j);
  const Index slot = node.buckets.slot_of(j);
  add_keyed(rows, sums.scale, std::size_t{kBuckets} * kSlices, sums.keyed[j],
            [&](Index i) { return slice(packs[i][slot], x(i)); });
}

void read_column(const BucketSums& sums, const Buckets& buckets, Index j,
                 const Totals& totals, Histogram& column) {
  const FixedPoint& scale = sums.scale;
  const BucketedColumn& bucketed = buckets.column(j);
  FixedPoint::Buckets all{sums.cells.data() + std::size_t{j} * kBuckets,
                          sums.stride(), 0, kBuckets};
  if (bucketed.count == 0) {
    const Index count = sums.keyed[j].size() / scale.cells_per_bucket();
    all = {sums.keyed[j].data(), count, 0, count};
  } else {
    column.spans = bucketed.spans.data();
  }
  const Index missing = all.count - 1;
  if (bucketed.count > 0 && !bucketed.has_missing) all.count = bucketed.count;
  scale.read(all, totals, scale.offset_of(all, totals), column);
  Index rows = 0;
  for (const Bin& bin : column.bins) rows += bin.n;
  if (rows != totals.n)
    throw std::runtime_error("The buckets do not add up to their node.");
  column.has_missing = column.bins.back().bucket == missing;
}

void read_slices(const BucketSums& sums, Index j, const Totals& totals,
                 Histogram& column) {
  constexpr Index kAll = kBuckets * kSlices;
  const FixedPoint& scale = sums.scale;
  const Lanes* cells = sums.keyed[j].data();
  const double offset = scale.offset_of({cells, kAll, 0, kAll}, totals);
  const Buffer<Bin> bins = std::exchange(column.bins, {});
  const Buffer<double> extra = std::exchange(column.extra, {});
  const std::size_t width = extra.size() / bins.size();
  column.finer_spans.resize(kAll);
  auto open = column.open.begin();
  for (Index i = 0; i < bins.size(); ++i) {
    const Index first = bins[i].bucket * kSlices;
    // A slice holds nothing that its bucket could not.
    if (bins[i].bucket != kMissingBucket) {
      std::fill_n(&column.finer_spans[first], kSlices,
                  column.spans[bins[i].bucket]);
    }
    if (open != column.open.end() && *open == i) {
      ++open;
      scale.read({cells, kAll, first, kSlices}, totals, offset, column);
      continue;
    }
    column.bins.emplace_back(bins[i]).bucket = first;
    column.extra.insert(column.extra.end(), extra.data() + i * width,
                        extra.data() + (i + 1) * width);
  }
  column.spans = column.finer_spans.data();
}

}  // namespace cartreg
