#include "core/source/memory/open_rows.h"

#include <cmath>
#include <utility>

namespace cartreg {
namespace {

// Fewer rows than this are sorted sooner than the column is bounded again.
constexpr Index kFewestSliced = 400;
constexpr Index kRowsPerSlice = 6;
constexpr Index kMostFinerBins = 32;

// Equal parts of one bucket's span, or the whole of it if that has no end.
struct Slices {
  Index first = 0;
  Index count = 1;
  double origin = 0;
  double stretch = 0;

  Index of(double x) const {
    return count == 1
               ? first
               : first + std::min(static_cast<Index>((x - origin) * stretch),
                                  count - 1);
  }
};

void drop_empty_bins(Histogram& column, std::size_t width) {
  std::size_t used = 0;
  for (std::size_t k = 0; k < column.bins.size(); ++k) {
    column.bins[used] = column.bins[k];
    for (std::size_t c = 0; c < width; ++c)
      column.extra[used * width + c] = column.extra[k * width + c];
    used += column.bins[k].n > 0 ? 1 : 0;
  }
  column.bins.resize(used);
  column.extra.resize(used * width);
}

// Puts slices in the place of the open bins, and keeps their rows.
void slice(const NodeRows& rows, const Totals& totals, const Pack* packs,
           Index slot, Histogram& column) {
  const std::size_t width = column.extra.size() / column.size();
  std::array<Slices, kBuckets> slices;
  Buffer<Bin> bins;
  Buffer<double> extra;
  std::vector<Span>& spans = column.finer_spans;
  const std::size_t most = column.size() + column.open.size() * kMostFinerBins;
  bins.reserve(most);
  spans.reserve(most);
  extra.reserve(most * width);
  auto open = column.open.begin();
  for (Index i = 0; i < column.size(); ++i) {
    const auto first = static_cast<Index>(bins.size());
    const Bin& bin = column.bins[i];
    const Span span = i < column.observed() ? column.span(i) : Span{};
    if (open == column.open.end() || *open != i) {
      bins.push_back({first, bin.n, bin.weight, bin.sum, bin.absolute});
      spans.push_back(span);
      for (std::size_t c = 0; c < width; ++c)
        extra.push_back(column.extra[i * width + c]);
      continue;
    }
    ++open;
    const Index count = std::min(bin.n / kRowsPerSlice + 1, kMostFinerBins);
    const double stretch = count / (span.highest - span.lowest);
    Slices& own = slices[bin.bucket] = {
        first, std::isnormal(stretch) ? count : 1, span.lowest, stretch};
    for (Index k = 0; k < own.count; ++k)
      bins.push_back({first + k, 0, 0, 0, 0});
    spans.resize(bins.size(), {kInfinity, -kInfinity});
    extra.resize(bins.size() * width, 0);
  }

  column.finer_bins.resize(column.rows.size());
  Index* place = column.finer_bins.data();
  for (const Keyed& row : column.rows) {
    const Index k = *place++ = slices[packs[row.id][slot]].of(row.key);
    const double w = rows.weight(row.id);
    const double y = rows.y[row.id];
    Bin& bin = bins[k];
    ++bin.n;
    bin.weight += w;
    bin.sum += w * (y - totals.centre);
    bin.absolute += w * std::abs(y - totals.centre);
    spans[k] = {std::min(spans[k].lowest, row.key),
                std::max(spans[k].highest, row.key)};
    if (!totals.classes.empty()) {
      extra[k * width + static_cast<int>(y)] += w;
    } else if (width > 0) {
      extra[k] += w * y;
    }
  }
  column.bins = std::move(bins);
  column.extra = std::move(extra);
  column.spans = spans.data();
  column.finer_rows = std::exchange(column.rows, {});
  drop_empty_bins(column, width);
}

// Collects the rows of the open bins. Candidate i is row(i), in bucket(i).
template <class Bucket, class Row>
void collect(Histogram& column, std::size_t buckets, const Bucket& bucket,
             const Row& row) {
  std::vector<std::uint8_t> is_open(buckets);
  for (const Index i : column.open) is_open[column.bins[i].bucket] = 1;
  const Index wanted = column.open_rows;
  Buffer<Index> places(wanted);
  const std::uint8_t* open = is_open.data();
  Index* found = places.data();
  for (Index i = 0, count = 0; count < wanted; ++i) {
    found[count] = i;
    count += open[bucket(i)];
  }
  column.rows.resize(wanted);
  for (Index k = 0; k < wanted; ++k) column.rows[k] = row(found[k]);
}

}  // namespace

void open_column(const NodeRows& rows, const Totals& totals, Index j,
                 const Pack* packs, Index slot, Histogram& column) {
  column.y = rows.y;
  column.w = rows.w;
  if (!column.finer_spans.empty()) {
    collect(
        column, column.finer_spans.size(),
        [&](Index i) { return column.finer_bins[i]; },
        [&](Index i) { return column.finer_rows[i]; });
    return;
  }
  collect(
      column, kBuckets, [=](Index i) { return packs[i][slot]; },
      [&](Index i) {
        return Keyed{rows.x(j, i), i};
      });
  if (column.open_rows >= kFewestSliced)
    slice(rows, totals, packs, slot, column);
}

}  // namespace cartreg
