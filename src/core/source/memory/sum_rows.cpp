#include "core/source/memory/sum_rows.h"

#include <cmath>
#include <utility>

namespace cartreg {
namespace {

constexpr Index kRowsAdded = 2048;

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
  Buffer<Lanes> terms(std::size_t{std::min(end - begin, kRowsAdded)} *
                      scale.planes());
  std::array<Index, kRowsAdded> places;
  for (Index first = begin; first < end; first += kRowsAdded) {
    const Index n = std::min(kRowsAdded, end - first);
    if (first > begin) monitor.check();
    scale.terms(node.rows.part(first, n), terms.data(), places.data());
    for (Index pack = first_pack; pack < end_pack; ++pack) {
      const std::size_t column = node.buckets.first_column(pack);
      for (std::size_t plane = 0; plane < scale.planes(); ++plane) {
        const PackAddition addition{
            node.packs(pack) + first,
            terms.data() + plane * n,
            places.data(),
            n,
            sums.cells.data() + plane * sums.stride() + column * kBuckets,
            scale.planes() * sums.stride()};
        (scale.places() == 1
             ? add_pack<false>
             : add_pack<true>)(addition, node.buckets.columns_in(pack));
      }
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
      threads, n / (kRowsAdded * std::size_t{sums.scale.places()}) + 1);
  std::vector<Buffer<Lanes>> others(parts - 1);
  workers.for_each(parts, [&](std::size_t k) {
    const auto add_to = [&](BucketSums& own) {
      add_rows(node, n * k / parts, n * (k + 1) / parts, 0, packs, own,
               workers.monitor());
    };
    if (k == 0) return add_to(sums);
    BucketSums own(sums.scale, sums.finer.size());
    add_to(own);
    others[k - 1] = std::move(own.cells);
  });
  for (const Buffer<Lanes>& other : others) {
    Lanes* cell = sums.cells.data();
    for (const Lanes& part : other) *cell++ += part;
  }
}

KeyedSums::KeyedSums(const NodeRows& rows, const FixedPoint& scale,
                     std::size_t keys, Buffer<Lanes>& cells)
    : rows_(rows),
      scale_(scale),
      keys_(keys),
      cells_(cells),
      terms_(std::size_t{std::min(rows.n, kRows)} * scale.planes()) {
  cells.assign(keys * scale.cells_per_bucket(), Lanes{});
}

void KeyedSums::add(Index first, const Index* keys, Index n) {
  add(rows_.part(first, n), keys);
}

void KeyedSums::add(const Index* positions, const Index* keys, Index n) {
  std::array<double, kRows> y;
  std::array<double, kRows> w;
  for (Index k = 0; k < n; ++k) y[k] = rows_.y[positions[k]];
  for (Index k = 0; rows_.w != nullptr && k < n; ++k)
    w[k] = rows_.w[positions[k]];
  add({rows_.table, nullptr, y.data(), rows_.w != nullptr ? w.data() : nullptr,
       n},
      keys);
}

void KeyedSums::add(const NodeRows& block, const Index* keys) {
  std::array<Index, kRows> places;
  scale_.terms(block, terms_.data(), places.data());
  const std::size_t n = block.n;
  const std::size_t stride = scale_.planes() * keys_;
  for (std::size_t plane = 0; plane < scale_.planes(); ++plane) {
    Lanes* cells = cells_.data() + plane * keys_;
    const Lanes* terms = terms_.data() + plane * n;
    if (scale_.places() == 1) {
      for (std::size_t k = 0; k < n; ++k) cells[keys[k]] += terms[k];
    } else {
      for (std::size_t k = 0; k < n; ++k)
        cells[places[k] * stride + keys[k]] += terms[k];
    }
  }
}

void sum_finer(const BucketedRows& node, Index j, BucketSums& sums) {
  const NodeRows& rows = node.rows;
  const auto sum_by = [&](std::size_t count, const auto& key) {
    KeyedSums keyed(rows, sums.scale, count, sums.finer[j]);
    std::array<Index, KeyedSums::kRows> keys;
    for (Index first = 0; first < rows.n; first += KeyedSums::kRows) {
      const Index n = std::min(KeyedSums::kRows, rows.n - first);
      for (Index k = 0; k < n; ++k) keys[k] = key(first + k);
      keyed.add(first, keys.data(), n);
    }
  };
  const Column& column = rows.table->columns[j];
  if (column.scale == Scale::kCategory) {
    sum_by(std::size_t{column.levels} + 1, [&](Index i) {
      const double code = rows.x(j, i);
      return std::isnan(code) ? column.levels : static_cast<Index>(code) - 1;
    });
    return;
  }
  const BucketedColumn& bucketed = node.buckets.column(j);
  Slicings slicings;
  for (Index b = 0; b < bucketed.count; ++b)
    slicings[b] = {bucketed, b, b * kSlices, kSlices};
  slicings[kMissingBucket].start = kMissingBucket * kSlices << 16;
  sum_by(std::size_t{kBuckets} * kSlices,
         [&slicings, row = rows.row, cells = node.buckets.cells(j),
          packs = node.packs_of(j), slot = node.buckets.slot_of(j)](Index i) {
           return slicings[packs[i][slot]].slice(cells[row[i]]);
         });
}

}  // namespace cartreg
