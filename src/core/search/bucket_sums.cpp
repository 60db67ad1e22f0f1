// This is the innermost loop of a large fit, so a row updates a bucket with one
// vector addition: one lane sums the residuals, and the other the count and
// absolute residuals together. Each row adds 1 there, plus half its share of
// the node's absolute residuals, so the whole part of the total is the count.
#include "core/search/bucket_sums.h"

#include <cmath>
#include <utility>

#include "core/util/pair.h"

namespace cartreg {
namespace {

// A wide cell also holds the weight and the weighted responses.
template <bool Wide>
class Cells {
 public:
  Cells(const NodeRows& rows, const Totals& totals)
      : rows_(rows),
        centre_(totals.centre),
        unit_(2 * std::max(totals.absolute, 0x1p-1000)) {}

  void sum_pack(const Buckets& buckets, Index pack, const Pack* packs,
                std::vector<Histogram>& columns) const {
    const Index slots = buckets.columns_in(pack);
    std::vector<Cell> cells(std::size_t{slots} * kBuckets, Cell{});
    fill(cells.data(), packs, slots, std::make_index_sequence<sizeof(Pack)>());
    for (Index slot = 0; slot < slots; ++slot) {
      const Index j = buckets.first_column(pack) + slot;
      const BucketedColumn& column = buckets.column(j);
      if (column.count == 0) {
        sum_levels(j, columns[j]);
      } else {
        read(&cells[slot * kBuckets], column.count, kMissingBucket, columns[j]);
        columns[j].spans = column.spans.data();
      }
    }
  }

 private:
  struct Cell {
    Pair lanes[Wide ? 2 : 1];

    void operator+=(const Cell& other) {
      lanes[0] += other.lanes[0];
      if constexpr (Wide) lanes[1] += other.lanes[1];
    }
  };

  // A function of a position, which gives that row's cell.
  auto cell_of() const {
    return [y = rows_.y, w = rows_.w, centre = centre_,
            per_unit = 1 / unit_](Index i) {
      const double weight = Wide && w != nullptr ? w[i] : 1.0;
      const double sum = weight * (y[i] - centre);
      Cell cell;
      cell.lanes[0] = Pair{sum, 1 + std::abs(sum) * per_unit};
      if constexpr (Wide) cell.lanes[1] = Pair{weight, weight * y[i]};
      return cell;
    };
  }

  // The loop over the slots is unrolled for each possible width.
  template <std::size_t... Width>
  void fill(Cell* cells, const Pack* packs, Index slots,
            std::index_sequence<Width...> /*widths*/) const {
    ((slots == Width + 1
          ? fill(cells, packs, std::make_index_sequence<Width + 1>())
          : void()),
     ...);
  }

  template <std::size_t... Slot>
  void fill(Cell* cells, const Pack* packs,
            std::index_sequence<Slot...> /*slots*/) const {
    const auto cell = cell_of();
    for (Index i = 0, n = rows_.n; i < n; ++i) {
      const Cell update = cell(i);
      ((cells[Slot * kBuckets + packs[i][Slot]] += update), ...);
    }
  }

  // A category with more levels than there are buckets.
  void sum_levels(Index j, Histogram& histogram) const {
    const Index count = rows_.table->columns[j].levels;
    std::vector<Cell> cells(std::size_t{count} + 1, Cell{});
    const auto cell = cell_of();
    for (Index i = 0; i < rows_.n; ++i) {
      const double code = rows_.x(j, i);
      cells[std::isnan(code) ? count : static_cast<Index>(code) - 1] += cell(i);
    }
    read(cells.data(), count, count, histogram);
  }

  // Keeps those that are occupied of `count` cells and the `missing` one.
  void read(const Cell* cells, Index count, Index missing,
            Histogram& histogram) const {
    histogram.bins.resize(std::size_t{count} + 1);
    if constexpr (Wide) histogram.extra.resize(std::size_t{count} + 1);
    std::size_t used = 0;
    for (Index k = 0; k <= count; ++k) {
      const Index bucket = k < count ? k : missing;
      const auto& lanes = cells[bucket].lanes;
      const auto n = static_cast<int>(lanes[0][1]);
      const double rows = n;
      // Each of n additions rounded the share by less than n epsilons.
      const double share = lanes[0][1] - rows + 2 * kEpsilon * rows * rows;
      histogram.bins[used] = {bucket, static_cast<Index>(n),
                              Wide ? lanes[Wide][0] : rows, lanes[0][0],
                              share * unit_};
      if constexpr (Wide) histogram.extra[used] = lanes[1][1];
      used += n > 0 ? 1 : 0;
    }
    histogram.bins.resize(used);
    if constexpr (Wide) histogram.extra.resize(used);
    histogram.has_missing = cells[missing].lanes[0][1] > 0;
  }

  const NodeRows& rows_;
  double centre_;
  double unit_;
};

}  // namespace

void sum_pack(const NodeRows& rows, const Totals& totals, Extra extra,
              const Buckets& buckets, Index pack, const Pack* packs,
              std::vector<Histogram>& columns) {
  if (rows.w != nullptr || extra == Extra::kResponses) {
    Cells<true>(rows, totals).sum_pack(buckets, pack, packs, columns);
  } else {
    Cells<false>(rows, totals).sum_pack(buckets, pack, packs, columns);
  }
}

}  // namespace cartreg
