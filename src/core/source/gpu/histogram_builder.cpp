#include "core/source/gpu/histogram_builder.h"

namespace cartreg::gpu {
namespace {

// Leaves a card's processors room for more than one work-group each.
constexpr std::size_t kMostLocalBytes = 45 << 10;

}  // namespace

void HistogramBuilder::total(Batch nodes) {
  rows_.aim(open_nodes_of(nodes.begin(), nodes.end()));
  measure_extents(nodes);
  const Index classes = rows_.table.sample.table().classes;
  if (classes > 0) {
    weigh_classes(nodes, classes);
  } else {
    measure_spreads(nodes);
  }
}

void HistogramBuilder::weigh_classes(Batch nodes, Index classes) {
  weights_.reserve(rows_.tiles() * classes);
  rows_.run("weigh_classes", classes, classes, weights_);
  const Buffer<double> weights = weights_.read(0, rows_.tiles() * classes);
  const double* next = weights.data();
  for (SplitSearch* node : nodes) {
    std::vector<double> sums(classes);
    for (Index k = tiles_in(node->open_node.size()); k > 0; --k) {
      for (double& sum : sums) sum += *next++;
    }
    if (!(*std::max_element(sums.begin(), sums.end()) > 0)) device_.distrust();
    node->totals = class_totals(node->open_node.size(), std::move(sums));
  }
}

void HistogramBuilder::measure_extents(Batch nodes) {
  extents_.reserve(rows_.tiles());
  rows_.run("measure_extents", 1, extents_);
  const Buffer<Extent> extents = extents_.read(0, rows_.tiles());
  const Extent* next = extents.data();
  extent_of_.clear();
  for (SplitSearch* node : nodes) {
    const Index n = node->open_node.size();
    Extent all = *next++;
    for (Index k = tiles_in(n); k > 1; --k, ++next) {
      all = {all.weight + next->weight,
             all.sum + next->sum,
             std::min(all.lowest, next->lowest),
             std::max(all.highest, next->highest),
             std::min(all.lightest, next->lightest),
             std::min(all.faintest, next->faintest)};
    }
    if (!(all.lightest > 0 && all.weight >= all.lightest &&
          std::isfinite(all.weight) && all.lowest <= all.highest)) {
      device_.distrust();
    }
    node->totals = {n, all.weight, all.lowest, all.highest,
                    std::clamp(all.sum / all.weight, all.lowest, all.highest)};
    extent_of_[node] = all;
  }
}

void HistogramBuilder::measure_spreads(Batch nodes) {
  std::vector<double> centres;
  for (const SplitSearch* node : nodes) centres.push_back(node->totals.centre);
  centres_.assign(centres);
  spreads_.reserve(rows_.tiles());
  rows_.run("measure_spreads", 1, centres_, spreads_);
  const Buffer<Spread> spreads = spreads_.read(0, rows_.tiles());
  const Spread* next = spreads.data();
  for (SplitSearch* node : nodes) {
    long double sum = 0;
    for (Index k = tiles_in(node->open_node.size()); k > 0; --k, ++next) {
      sum += next->sum;
      node->totals.squares += next->squares;
      node->totals.absolute += next->absolute;
    }
    node->totals.sum = static_cast<double>(sum);
  }
}

void HistogramBuilder::send_scales(SplitSearch* const* first,
                                   SplitSearch* const* last) {
  std::vector<FixedPointScale> by_job;
  for (; first != last; ++first) by_job.push_back(fixed_point(*first));
  fixed_point_.assign(by_job);
}

void HistogramBuilder::sum_buckets(Batch nodes, Extra extra,
                                   const Workers& workers) {
  const DeviceTable& table = rows_.table;
  format_ =
      CellFormat(rows_.weighted != 0, extra, table.sample.table().classes);
  scale_of_.clear();
  for (const SplitSearch* node : nodes)
    scale_of_[node] = format_.admit(node->totals, extent_of_.at(node));
  const Words words = format_.words();
  words_.write(0, 1, &words);
  // A driver may keep a little local memory for itself.
  const std::size_t local_bytes =
      std::min(kMostLocalBytes, device_.local_memory() / 16 * 15);
  const std::vector<Band> bands = format_.bands(table.first_cell, local_bytes);
  bands_.assign(bands);

  const Index cells = table.first_cell.back();
  const std::size_t node_words = std::size_t{cells} * words.all;
  const std::size_t most = kScratchBytes / sizeof(Index) / (node_words + 1) + 1;
  for (std::size_t done = 0; done < nodes.size(); done += most) {
    workers.monitor().check();
    SplitSearch* const* first = nodes.begin() + done;
    const std::size_t count = std::min(most, nodes.size() - done);
    rows_.aim(open_nodes_of(first, first + count));
    send_scales(first, first + count);
    sums_.zeros(count * node_words);
    rows_.run("sum_cells", bands.size(), words_, fixed_point_, bands_,
              static_cast<Index>(bands.size()), cells,
              Argument::local(local_bytes), sums_);
    const Buffer<Index> sums = sums_.read(0, count * node_words);

    workers.for_values(sums.size()).for_each(count, [&](std::size_t k) {
      SplitSearch& node = *first[k];
      const CellReader reader(format_, fixed_point(&node));
      const Index* next = sums.data() + k * node_words;
      node.columns.resize(table.columns.size());
      for (Index j = 0; j < node.columns.size(); ++j) {
        Histogram& column = node.columns[j];
        column.spans = table.columns[j].spans.data();
        column.bins.reserve(std::min(table.cells(j), node.open_node.size()));
        if (reader.append(next, table.cells(j), 0, column) !=
            node.open_node.size())
          device_.distrust();
        next += std::size_t{table.cells(j)} * words.all;
        column.has_missing = column.bins.back().bucket + 1 == table.cells(j);
      }
    });
  }
}

Buffer<Index> HistogramBuilder::sum_parts(
    const std::vector<SplitSearch*>& nodes, const Selection& selection) {
  SplitSearch* const* first = nodes.data();
  rows_.aim(open_nodes_of(first, first + nodes.size()), selection);
  send_scales(first, first + nodes.size());
  const std::size_t size = selection.edges.size() * format_.words().all;
  sums_.zeros(size);
  rows_.run_selected("sum_parts", words_, fixed_point_, sums_);
  return sums_.read(0, size);
}

}  // namespace cartreg::gpu
