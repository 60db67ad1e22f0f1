// This is the innermost loop of a large fit, so a row updates a bucket with one
// vector addition: one lane sums the residuals, and the other the count and
// absolute residuals together. Each row adds 1 there, plus half its share of
// the node's absolute residuals, so the whole part of the total is the count.
#include "core/source/memory/bucket_sums.h"

#include <cmath>
#include <type_traits>
#include <utility>

#include "core/util/pair.h"

namespace cartreg {
namespace {

// A kind of sums has a type of `Cell`, and a bucket has `width()` of those.
// Row i adds term(i) to the one at place(i). `read()` makes a bin of them.

// A wide cell also holds the weight and the weighted responses.
template <bool Wide>
class Residuals {
 public:
  struct Cell {
    Pair lanes[Wide ? 2 : 1];

    void operator+=(const Cell& other) {
      lanes[0] += other.lanes[0];
      if constexpr (Wide) lanes[1] += other.lanes[1];
    }
  };

  Residuals(const NodeRows& rows, const Totals& totals)
      : y_(rows.y),
        w_(rows.w),
        centre_(totals.centre),
        unit_(2 * std::max(totals.absolute, 0x1p-1000)),
        per_unit_(1 / unit_) {}

  static constexpr std::size_t width() { return 1; }
  static constexpr std::size_t extras() { return Wide ? 1 : 0; }
  static constexpr std::size_t place(Index /*i*/) { return 0; }

  Cell term(Index i) const {
    const double weight = Wide && w_ != nullptr ? w_[i] : 1.0;
    const double sum = weight * (y_[i] - centre_);
    Cell cell;
    cell.lanes[0] = Pair{sum, 1 + std::abs(sum) * per_unit_};
    if constexpr (Wide) cell.lanes[1] = Pair{weight, weight * y_[i]};
    return cell;
  }

  void read(const Cell* cell, std::size_t /*stride*/, Bin& bin,
            [[maybe_unused]] double* extra) const {
    const auto& lanes = cell->lanes;
    const auto n = static_cast<int>(lanes[0][1]);
    const double rows = n;
    // Each of n additions rounded the share by less than n epsilons.
    const double share = lanes[0][1] - rows + 2 * kEpsilon * rows * rows;
    if constexpr (Wide) *extra = lanes[1][1];
    bin.n = n;
    bin.weight = Wide ? lanes[Wide][0] : rows;
    bin.sum = lanes[0][0];
    bin.absolute = share * unit_;
  }

 private:
  const double* y_;
  const double* w_;
  double centre_;
  double unit_;
  double per_unit_;
};

// A cell for each class: its count, or its count and weight.
template <bool Weighted>
class Classes {
 public:
  using Cell = std::conditional_t<Weighted, Pair, int>;

  Classes(const NodeRows& rows, const Totals& totals)
      : y_(rows.y),
        w_(rows.w),
        classes_(rows.table->classes),
        centre_(totals.centre) {}

  std::size_t width() const { return classes_; }
  std::size_t extras() const { return classes_; }
  std::size_t place(Index i) const { return static_cast<int>(y_[i]); }

  Cell term([[maybe_unused]] Index i) const {
    if constexpr (Weighted) {
      return Pair{1, w_[i]};
    } else {
      return 1;
    }
  }

  void read(const Cell* cell, std::size_t stride, Bin& bin,
            double* extra) const {
    int n = 0;
    double weight = 0;
    double sum = 0;
    double absolute = 0;
    double r = -centre_;
    for (std::size_t k = 0; k < classes_; ++k, ++r, cell += stride) {
      double own = 0;
      if constexpr (Weighted) {
        n += static_cast<int>((*cell)[0]);
        own = (*cell)[1];
      } else {
        n += *cell;
        own = *cell;
      }
      extra[k] = own;
      weight += own;
      sum += own * r;
      absolute += own * std::abs(r);
    }
    bin.n = n;
    bin.weight = weight;
    bin.sum = sum;
    bin.absolute = absolute;
  }

 private:
  const double* y_;
  const double* w_;
  std::size_t classes_;
  double centre_;
};

// Cells lie by place, then by column, then by bucket.
template <class Kind>
class Summing {
 public:
  Summing(const NodeRows& rows, const Totals& totals)
      : rows_(rows), kind_(rows, totals) {}

  void sum_pack(const Buckets& buckets, Index pack, const Pack* packs,
                std::vector<Histogram>& columns) const {
    const Index slots = buckets.columns_in(pack);
    const std::size_t stride = std::size_t{slots} * kBuckets;
    std::vector<Cell> cells(stride * kind_.width(), Cell{});
    fill(cells.data(), packs, slots, std::make_index_sequence<sizeof(Pack)>());
    for (Index slot = 0; slot < slots; ++slot) {
      const Index j = buckets.first_column(pack) + slot;
      const BucketedColumn& column = buckets.column(j);
      if (column.count == 0) {
        sum_levels(j, columns[j]);
      } else {
        read(&cells[slot * kBuckets], stride, column.count, kMissingBucket,
             columns[j]);
        columns[j].spans = column.spans.data();
      }
    }
  }

 private:
  using Cell = typename Kind::Cell;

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
    const Kind kind = kind_;
    for (Index i = 0, n = rows_.n; i < n; ++i) {
      const Cell term = kind.term(i);
      Cell* own = cells + kind.place(i) * (sizeof...(Slot) * kBuckets);
      ((own[Slot * kBuckets + packs[i][Slot]] += term), ...);
    }
  }

  // A category with more levels than there are buckets.
  void sum_levels(Index j, Histogram& histogram) const {
    const Index count = rows_.table->columns[j].levels;
    const std::size_t stride = std::size_t{count} + 1;
    std::vector<Cell> cells(stride * kind_.width(), Cell{});
    for (Index i = 0; i < rows_.n; ++i) {
      const double code = rows_.x(j, i);
      const Index level =
          std::isnan(code) ? count : static_cast<Index>(code) - 1;
      cells[kind_.place(i) * stride + level] += kind_.term(i);
    }
    read(cells.data(), stride, count, count, histogram);
  }

  // Keeps those that are occupied of `count` buckets and the `missing` one.
  void read(const Cell* cells, std::size_t stride, Index count, Index missing,
            Histogram& histogram) const {
    const Kind kind = kind_;
    histogram.bins.resize(std::size_t{count} + 1);
    histogram.extra.resize(histogram.bins.size() * kind.extras());
    Bin* bins = histogram.bins.data();
    double* extra = histogram.extra.data();
    std::size_t used = 0;
    const auto take = [&](Index bucket) {
      Bin& bin = bins[used];
      bin.bucket = bucket;
      kind.read(cells + bucket, stride, bin, extra + used * kind.extras());
      used += bin.n > 0 ? 1 : 0;
      return bin.n > 0;
    };
    for (Index bucket = 0; bucket < count; ++bucket) take(bucket);
    histogram.has_missing = take(missing);
    histogram.bins.resize(used);
    histogram.extra.resize(used * kind.extras());
  }

  const NodeRows& rows_;
  Kind kind_;
};

}  // namespace

void sum_pack(const NodeRows& rows, const Totals& totals, Extra extra,
              const Buckets& buckets, Index pack, const Pack* packs,
              std::vector<Histogram>& columns) {
  const auto sum = [&](const auto& summing) {
    summing.sum_pack(buckets, pack, packs, columns);
  };
  if (extra == Extra::kClasses && rows.w != nullptr) {
    sum(Summing<Classes<true>>(rows, totals));
  } else if (extra == Extra::kClasses) {
    sum(Summing<Classes<false>>(rows, totals));
  } else if (extra == Extra::kResponses || rows.w != nullptr) {
    sum(Summing<Residuals<true>>(rows, totals));
  } else {
    sum(Summing<Residuals<false>>(rows, totals));
  }
}

}  // namespace cartreg
