// Bound, then refine, for quantiles. Their loss is no function of a bucket's
// sums, so the rows must be in memory. Columns that could win are put in order
// as far as their open buckets need, and go to the same scan as sorted ones.
#include "core/search/greedy/examine.h"
#include "core/search/greedy/quantile_bound.h"

namespace cartreg {
namespace {

// Fewer rows than this are sorted sooner than they are bounded.
constexpr Index kFewestBounded = 600;

class QuantileSplitter final : public RowSplitter<QuantileLoss, Pinball> {
 public:
  using RowSplitter::RowSplitter;

  bool orders_rows() const override { return true; }

 private:
  void search(const NodeContext<QuantileLoss>& node, const NodeRows& rows,
              SplitSearch& split_search,
              const Workers& workers) const override {
    const OpenNode& open_node = split_search.open_node;
    const bool bounds = open_node.memory->suits_buckets(open_node) &&
                        (rows.n >= kFewestBounded || node.settings.buckets > 0);
    if (!bounds || !search_buckets(node, rows, split_search, workers))
      RowSplitter::search(node, rows, split_search, workers);
  }

  // Returns false if the bounds leave so much open that sorting pays.
  static bool search_buckets(const NodeContext<QuantileLoss>& node,
                             const NodeRows& rows, SplitSearch& split_search,
                             const Workers& workers) {
    const OpenNode& open_node = split_search.open_node;
    const Buckets& buckets = open_node.memory->buckets();
    const Index width = node.table.width();
    const auto packs = [&](Index j) {
      return open_node.memory->packs(open_node, buckets.pack_of(j));
    };
    const auto is_numeric = [&](Index j) {
      return node.column(j).scale != Scale::kCategory;
    };

    const QuantileBound bound(node.loss, rows, node.settings);
    std::vector<QuantileBound::Column> columns(width);
    workers.for_each(width, [&](std::size_t k) {
      const auto j = static_cast<Index>(k);
      workers.monitor().check();
      if (is_numeric(j))
        columns[j] = bound.column(packs(j), buckets.slot_of(j));
    });
    double floor = -kInfinity;
    for (Index j = 0; j < width; ++j) {
      // A constraint may forbid the cut that reaches a column's gain.
      if (node.column(j).direction == 0)
        floor = std::max(floor, columns[j].reached);
    }
    floor = node.tie_with(node.tie_with(floor));

    std::vector<OpenBuckets> open(width);
    double unsorted = 0;
    for (Index j = 0; j < width; ++j) {
      for (Index b = 0; is_numeric(j) && b < buckets.column(j).count; ++b) {
        open[j][b] = columns[j].rows[b] > 0 && !(columns[j].caps[b] < floor);
        const Span& span = buckets.column(j).spans[b];
        if (open[j][b] && span.lowest < span.highest)
          unsorted += columns[j].rows[b];
      }
    }
    if (sorting_pays(open_node, node.settings, unsorted / rows.n / width))
      return false;

    split_search.choice =
        choose_split(node, floor, workers, [&](Index j, auto&& use) {
          if (is_numeric(j) && open[j].none()) return;
          Buffer<Entry> order(rows.n);
          if (is_numeric(j)) {
            sort_open_buckets(rows, j, packs(j), buckets.slot_of(j),
                              columns[j].rows, open[j], order.data());
          } else {
            sort_column(rows, j, order.data());
          }
          with_sorted_cuts(node, rows, j, {order.data(), order.data() + rows.n},
                           use);
        });
    return true;
  }
};

}  // namespace

std::shared_ptr<const Splitter> quantile_splitter(const LossSpec& loss) {
  return std::make_shared<QuantileSplitter>(
      Pinball{loss.parameter, loss.scale});
}

}  // namespace cartreg
