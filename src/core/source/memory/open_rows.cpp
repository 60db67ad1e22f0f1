#include "core/source/memory/open_rows.h"

#include <cmath>
#include <optional>
#include <utility>

namespace cartreg {
namespace {

// Fewer rows than this are sorted sooner than the column is bounded again.
constexpr Index kFewestRebinned = 400;
constexpr Index kRowsPerFinerBin = 6;
constexpr Index kMostFinerBins = 32;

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

// An open bin, cut into equal parts of the range of its rows.
struct Parts {
  Span range{kInfinity, -kInfinity};
  Grid grid;
  Index first = 0;
};

// Puts finer bins in the place of the open ones, and keeps their rows.
// `finer_bins` comes with the place in `open` of each row's bin.
void rebin(const NodeRows& rows, const Totals& totals, Histogram& column) {
  std::vector<Parts> parts(column.open.size());
  Index* place = column.finer_bins.data();
  for (const Keyed& row : column.rows) {
    Span& range = parts[*place++].range;
    range = {std::min(range.lowest, row.key), std::max(range.highest, row.key)};
  }

  const std::size_t width = column.extra.size() / column.size();
  const std::size_t most = column.size() + column.open_rows / kRowsPerFinerBin;
  Buffer<Bin> bins(most);
  Buffer<Span> spans(most);
  Buffer<double> extra(most * width, 0);
  Index used = 0;
  for (Index i = 0, open = 0; i < column.size(); ++i) {
    const Bin& bin = column.bins[i];
    if (open == parts.size() || column.open[open] != i) {
      bins[used] = {used, bin.n, bin.weight, bin.sum, bin.absolute};
      spans[used] = i < column.observed() ? column.span(i) : Span{};
      for (std::size_t c = 0; c < width; ++c)
        extra[used * width + c] = column.extra[i * width + c];
      ++used;
      continue;
    }
    Parts& own = parts[open++];
    own.first = used;
    own.grid = slices_of(
        own.range, std::min(bin.n / kRowsPerFinerBin + 1, kMostFinerBins));
    for (; used <= own.first + own.grid.last; ++used) {
      bins[used] = {used, 0, 0, 0, 0};
      spans[used] = {kInfinity, -kInfinity};
    }
  }
  bins.resize(used);

  place = column.finer_bins.data();
  const double centre = totals.centre;
  const bool has_classes = !totals.classes.empty();
  for (const Keyed& row : column.rows) {
    const Parts& own = parts[*place];
    const Index k = *place++ = own.first + own.grid.cell(row.key);
    const double w = rows.weight(row.id);
    const double y = rows.y[row.id];
    Bin& bin = bins[k];
    ++bin.n;
    bin.weight += w;
    bin.sum += w * (y - centre);
    bin.absolute += w * std::abs(y - centre);
    spans[k] = {std::min(spans[k].lowest, row.key),
                std::max(spans[k].highest, row.key)};
    if (has_classes) {
      extra[k * width + static_cast<int>(y)] += w;
    } else if (width > 0) {
      extra[k] += w * y;
    }
  }
  column.bins = std::move(bins);
  column.extra = std::move(extra);
  column.finer_spans = std::move(spans);
  column.spans = column.finer_spans.data();
  column.finer_rows = std::exchange(column.rows, {});
  drop_empty_bins(column, width);
}

// The place in `open` of each bucket's bin, or `kUnlimited`.
std::vector<Index> open_places(const Histogram& column) {
  std::vector<Index> places(
      column.finer_spans.empty() ? kBuckets : column.finer_spans.size(),
      kUnlimited);
  for (Index k = 0; k < column.open.size(); ++k)
    places[column.bins[column.open[k]].bucket] = k;
  return places;
}

// Takes the rows of the open bins from those that `rebin()` kept.
void take_kept(Histogram& column) {
  const std::vector<Index> places = open_places(column);
  column.rows.resize(column.open_rows);
  for (Index i = 0, count = 0; count < column.open_rows; ++i) {
    column.rows[count] = column.finer_rows[i];
    count += places[column.finer_bins[i]] != kUnlimited ? 1 : 0;
  }
}

// Takes them from the node. `bits` marks the rows of the buckets that they are
// in, or are slices of.
void take_marked(const BucketedRows& node, Index j, const Word* bits,
                 Histogram& column) {
  const NodeRows& rows = node.rows;
  const double* values = rows.table->columns[j].values;
  const Pack* packs = node.packs_of(j);
  const Index slot = node.buckets.slot_of(j);
  const std::vector<Index> places = open_places(column);
  std::optional<SliceFinder> slice;
  if (!column.finer_spans.empty()) slice.emplace(node.buckets.column(j));

  column.rows.resize(column.open_rows + 1);
  column.finer_bins.resize(column.open_rows + 1);
  Keyed* row = column.rows.data();
  Index* place = column.finer_bins.data();
  // The values are far apart, and are fetched much faster in a loop of their
  // own.
  constexpr Index kRows = 4096;
  std::array<Index, kRows> found;
  std::array<double, kRows> x;
  for (Index first = 0; first < rows.n; first += kRows) {
    Index count = 0;
    each_bit(bits + first / 64, std::min(kRows, rows.n - first),
             [&](Index i) { found[count++] = first + i; });
    for (Index k = 0; k < count; ++k) x[k] = values[rows.row[found[k]]];
    for (Index k = 0; k < count; ++k) {
      const Index bucket = packs[found[k]][slot];
      *row = {x[k], found[k]};
      *place = places[slice ? (*slice)(bucket, x[k]) : bucket];
      const std::size_t is_open = *place != kUnlimited ? 1 : 0;
      row += is_open;
      place += is_open;
    }
  }
  column.rows.pop_back();
}

}  // namespace

void open_columns(const BucketedRows& node, const Totals& totals,
                  const std::vector<Index>& opened,
                  std::vector<Histogram>& columns, const Workers& workers) {
  std::vector<Index> marked;
  std::vector<BucketSet> sets;
  std::size_t rows = 0;
  for (const Index j : opened) {
    Histogram& column = columns[j];
    column.y = node.rows.y;
    column.w = node.rows.w;
    if (!column.finer_rows.empty()) {
      take_kept(column);
      continue;
    }
    marked.push_back(j);
    rows += column.open_rows;
    BucketSet& set = sets.emplace_back();
    const Index each = column.finer_spans.empty() ? 1 : kSlices;
    for (const Index i : column.open) set.add(column.bins[i].bucket / each);
  }
  if (marked.empty()) return;

  // A block of a pack is read once from memory for all of its columns.
  const std::size_t words = words_for(node.rows.n);
  Buffer<Word> bits(words * marked.size());
  workers.for_values(node.rows.n * marked.size() / 8)
      .for_blocks(node.rows.n, 2048, [&](Index first, Index n) {
        for (std::size_t k = 0; k < marked.size(); ++k)
          node.find(marked[k], sets[k], first, n,
                    &bits[k * words + first / 64]);
      });
  workers.for_values(4 * rows).for_each(marked.size(), [&](std::size_t k) {
    Histogram& column = columns[marked[k]];
    take_marked(node, marked[k], &bits[k * words], column);
    if (column.open_rows >= kFewestRebinned) rebin(node.rows, totals, column);
  });
}

}  // namespace cartreg
