#include "core/source/gpu/opener.h"

#include <cmath>
#include <utility>

namespace cartreg::gpu {
namespace {

// Fewer rows than this are sorted sooner than a node is bounded again.
constexpr Index kWorthDividing = 2048;
constexpr Index kLeastParts = 4;
constexpr Index kMostParts = 256;
constexpr Index kRowsInPart = 12;

// Parts of equal width. A span without an end stays in the first.
void add_parts(Span span, Index count, std::vector<Span>& spans) {
  const double width = (span.highest - span.lowest) / count;
  double lowest = span.lowest;
  for (Index k = 1; k <= count; ++k) {
    const double top = k < count && std::isfinite(width)
                           ? std::min(span.lowest + k * width, span.highest)
                           : span.highest;
    spans.push_back({lowest, top});
    lowest = std::nextafter(top, kInfinity);
  }
}

// Calls take(some) on runs of the items that need about `kScratchBytes`.
template <class Item, class Bytes, class Take>
void in_portions(const std::vector<Item>& items, Bytes&& bytes_of,
                 Take&& take) {
  std::vector<Item> some;
  std::size_t bytes = 0;
  for (const Item& item : items) {
    some.push_back(item);
    bytes += bytes_of(item);
    if (bytes < kScratchBytes && &item != &items.back()) continue;
    take(std::exchange(some, {}));
    bytes = 0;
  }
}

}  // namespace

void Opener::forget() {
  parts_.clear();
  collected_.clear();
}

// 1 if its bins are not to be divided, or have been.
Index Opener::parts_for(const Histogram& histogram) const {
  if (parts_.count(&histogram) > 0) return 1;
  if (eager_) return kLeastParts;
  if (histogram.open_rows < kWorthDividing) return 1;
  const std::size_t most = std::min<std::size_t>(
      histogram.open_rows / histogram.open.size() / kRowsInPart, kMostParts);
  return most < kLeastParts ? 1 : Index{1} << std::ilogb(most);
}

void Opener::open(Batch nodes, const Workers& workers) {
  Openings dividing;
  Openings collecting;
  for (SplitSearch* node : nodes) {
    Openings waiting;
    for (Index j = 0; j < node->columns.size(); ++j) {
      const Histogram& column = node->columns[j];
      if (column.open.empty() || !column.rows.empty()) continue;
      (parts_for(column) > 1 ? dividing : waiting).push_back({node, j});
    }
    // Finer bins in one column may close those of the others.
    if (dividing.empty() || dividing.back().node != node)
      collecting.insert(collecting.end(), waiting.begin(), waiting.end());
  }
  in_portions(
      dividing,
      [&](const Opening& one) {
        return one.histogram().open.size() * parts_for(one.histogram()) *
               histograms_.format().words().all * sizeof(Index);
      },
      [&](const Openings& some) { divide(some, workers); });
  in_portions(
      collecting,
      [](const Opening& one) {
        return 3 * sizeof(double) * one.histogram().open_rows +
               2 * sizeof(Index) * kTileWords *
                   tiles_in(one.node->open_node.size());
      },
      [&](const Openings& some) { collect(some, workers); });
}

// Adds the test for the rows of the open bins, and any parts that it needs.
void Opener::select(const Opening& opening, Selection& selection) const {
  const Histogram& histogram = opening.histogram();
  const auto route = static_cast<Index>(selection.routes.size());
  const auto first_part = static_cast<Index>(selection.edges.size());
  selection.tests.push_back({kNaN, opening.column, route, 0, 1});
  selection.routes.resize(route + kBuckets, kNone);
  for (const Index i : histogram.open) {
    const Index bucket = histogram.bins[i].bucket;
    if (bucket < kBuckets) selection.routes[route + bucket] = kWhole;
  }
  const auto divided = parts_.find(&histogram);
  if (divided == parts_.end()) return;

  const Parts& parts = divided->second;
  selection.tests.back().parts = parts.each;
  for (Index k = 0; k < parts.buckets.size(); ++k)
    selection.routes[route + parts.buckets[k]] = first_part + k * parts.each;
  for (std::size_t k = kBuckets; k < parts.spans.size(); ++k)
    selection.edges.push_back(parts.spans[k].highest);
  selection.kept.resize(selection.edges.size());
  for (const Index i : histogram.open) {
    const Index bucket = histogram.bins[i].bucket;
    if (bucket >= kBuckets) selection.kept[first_part + bucket - kBuckets] = 1;
  }
}

void Opener::divide(const Openings& openings, const Workers& workers) {
  workers.monitor().check();
  Selection selection;
  std::vector<SplitSearch*> nodes;
  std::vector<std::size_t> first_parts;
  for (const Opening& opening : openings) {
    const Histogram& histogram = opening.histogram();
    Parts parts{parts_for(histogram),
                {},
                {histogram.spans, histogram.spans + kBuckets}};
    for (const Index i : histogram.open) {
      parts.buckets.push_back(histogram.bins[i].bucket);
      add_parts(histogram.span(i), parts.each, parts.spans);
    }
    parts_.emplace(&histogram, std::move(parts));
    nodes.push_back(opening.node);
    first_parts.push_back(selection.edges.size());
    select(opening, selection);
  }
  const Buffer<Index> sums = histograms_.sum_parts(nodes, selection);
  workers.for_values(sums.size()).for_each(openings.size(), [&](std::size_t k) {
    replace_bins(openings[k],
                 &sums[first_parts[k] * histograms_.format().words().all]);
  });
}

// `open` stays as it is, which has the search bound the node again.
void Opener::replace_bins(const Opening& opening, const Index* cells) const {
  Histogram& histogram = opening.histogram();
  const Parts& parts = parts_.at(&histogram);
  const CellReader reader(histograms_.format(),
                          histograms_.fixed_point(opening.node));
  const Buffer<Bin> bins = std::exchange(histogram.bins, {});
  const Buffer<double> extra = std::exchange(histogram.extra, {});
  const std::size_t width = extra.size() / bins.size();
  histogram.bins.reserve(bins.size() + parts.spans.size() - kBuckets);
  for (Index i = 0, done = 0; i < bins.size(); ++i) {
    if (done == histogram.open.size() || histogram.open[done] != i) {
      histogram.bins.push_back(bins[i]);
      const double* own = extra.data() + i * width;
      histogram.extra.insert(histogram.extra.end(), own, own + width);
      continue;
    }
    const Index part = parts.each * done++;
    if (reader.append(
            cells + std::size_t{part} * histograms_.format().words().all,
            parts.each, kBuckets + part, histogram) != bins[i].n) {
      rows_.table.device.distrust();
    }
  }
  histogram.spans = parts.spans.data();
}

void Opener::collect(const Openings& openings, const Workers& workers) {
  workers.monitor().check();
  Selection selection;
  std::vector<const OpenNode*> open_nodes;
  std::vector<Index> expected;
  std::vector<Places> places;
  Index total = 0;
  for (const Opening& opening : openings) {
    select(opening, selection);
    open_nodes.push_back(&opening.node->open_node);
    expected.push_back(opening.histogram().open_rows);
    places.push_back({total, 0});
    total += expected.back();
  }
  const std::size_t size = std::size_t{total} * (2 + rows_.weighted);
  found_.reserve(size);
  rows_.aim(open_nodes, selection);
  rows_.pick(expected, places, "collect_rows", total, found_);

  const double* found = collected_.emplace_back(found_.read(0, size)).data();
  workers.for_values(total).for_each(openings.size(), [&](std::size_t k) {
    Histogram& column = openings[k].histogram();
    const double* x = found + places[k].marked;
    column.rows.resize(column.open_rows);
    for (Index i = 0; i < column.open_rows; ++i) column.rows[i] = {x[i], i};
    column.y = x + total;
    column.w = rows_.weighted != 0 ? column.y + total : nullptr;
  });
}

}  // namespace cartreg::gpu
