// Bound, then refine, for linear leaves. Each node picks its own regressors, so
// its rows must be in memory.
#include <optional>

#include "core/data/compact.h"
#include "core/search/greedy/examine.h"
#include "core/search/greedy/segments.h"

namespace cartreg {
namespace {

// With fewer rows than these, every cut is scanned sooner than it is capped,
// and rows are sorted sooner than their buckets are bounded.
constexpr Index kFewestScreened = 40;
constexpr Index kFewestBucketed = 10000;
// Sorted rows cost so much more than buckets that many may be opened.
constexpr double kMostOpened = 0.7;

class LinearSearch {
 public:
  LinearSearch(const LinearNode& node, OpenNode& open_node,
               const Workers& workers)
      : node_(node),
        open_node_(open_node),
        workers_(workers),
        columns_(node.table.width()) {}

  // Returns false if the bounds leave so much open that sorting pays.
  bool from_buckets() {
    const Buckets& buckets = open_node_.memory->buckets();
    reach([&](Index j) {
      columns_[j].emplace(
          node_, j, buckets,
          open_node_.memory->packs(open_node_, buckets.pack_of(j)));
    });
    const double floor = floor_under(node_, reached_);
    double open = 0;
    for (const auto& column : columns_)
      open += column ? column->open_rows(floor) : 0;
    open /= static_cast<double>(node_.n) * node_.table.width();
    if (open > kMostOpened && sorting_pays(open_node_, node_.settings, open))
      return false;
    reach([&](Index j) { columns_[j]->open(floor); });
    return true;
  }

  void from_sorted() {
    for (auto& column : columns_) column.reset();
    sorted_columns(open_node_, node_.loss.rows(), workers_);
    reach([&](Index j) { columns_[j].emplace(node_, j, sorted(j)); });
  }

  std::optional<Choice> choose() {
    const double floor = floor_under(node_, reached_);
    each_numeric([&](Index j) {
      if (!columns_[j]->screen(floor)) columns_[j].reset();
    });
    const NodeRows& rows = node_.loss.rows();
    return choose_split(
        node_, -kInfinity, workers_, [&](Index j, CutScan& out) {
          if (is_numeric(j)) {
            if (columns_[j])
              out(NumericCuts<LinearError, Segments>(node_, j, *columns_[j]));
            return;
          }
          Buffer<Entry> order(open_node_.sorted ? 0 : rows.n);
          if (!order.empty()) sort_column(rows, j, order.data());
          with_sorted_cuts(node_, rows, j,
                           order.empty()
                               ? sorted(j)
                               : Run{order.data(), order.data() + rows.n},
                           out);
        });
  }

 private:
  bool is_numeric(Index j) const {
    return node_.column(j).scale != Scale::kCategory;
  }
  Run sorted(Index j) const {
    return open_node_.sorted->column(j, open_node_.begin, node_.n);
  }

  void each_numeric(FunctionRef<void(Index)> task) {
    workers_.for_each(columns_.size(), [&](std::size_t j) {
      if (node_.n > 1000) workers_.monitor().check();
      const auto column = static_cast<Index>(j);
      if (is_numeric(column) && node_.loss.may_split(column)) task(column);
    });
  }

  // Calls prepare(j) on each numeric column, and finds the best gain between
  // segments. That does not depend on the order in which threads report.
  void reach(FunctionRef<void(Index)> prepare) {
    std::vector<double> gains(columns_.size(), -kInfinity);
    std::atomic<double> rival{reached_};
    each_numeric([&](Index j) {
      prepare(j);
      gains[j] =
          raise(rival, [&](double known) { return columns_[j]->reach(known); });
    });
    for (const double gain : gains) reached_ = std::max(reached_, gain);
  }

  const LinearNode& node_;
  OpenNode& open_node_;
  const Workers& workers_;
  std::vector<std::optional<Segments>> columns_;
  double reached_ = -kInfinity;
};

class LinearSplitter final : public RowSplitter<LinearError> {
 public:
  void examine(RowSource& /*source*/, Batch nodes, const Settings& settings,
               const Workers& workers) const override {
    for (SplitSearch* split_search : nodes) {
      OpenNode& open_node = split_search->open_node;
      Rows numbers;
      NodeRows rows = rows_in_memory(open_node);
      // A first copy is repaid only by a search. It holds no counts.
      if (rows.row_cases == nullptr &&
          (open_node.compact || settings.may_split(rows.n, open_node.depth)))
        rows = CompactColumns::read(rows, open_node.compact, numbers);
      const LinearError loss(rows, open_node.bounds);
      if (summarise(*split_search, loss.summary, settings)) {
        search({loss, *rows.table, rows.n, settings, open_node.bounds,
                workers.monitor()},
               rows, *split_search, workers);
      }
    }
  }

 private:
  void search(const LinearNode& node, const NodeRows& rows,
              SplitSearch& split_search,
              const Workers& workers) const override {
    OpenNode& open_node = split_search.open_node;
    const bool buckets =
        open_node.memory->suits_buckets(open_node) &&
        (rows.n >= kFewestBucketed || node.settings.buckets > 0);
    if (!buckets && rows.n < kFewestScreened) {
      RowSplitter::search(node, rows, split_search, workers);
      return;
    }
    LinearSearch search(node, open_node, workers);
    if (!buckets || !search.from_buckets()) search.from_sorted();
    split_search.choice = search.choose();
  }
};

}  // namespace

std::shared_ptr<const Splitter> linear_splitter() {
  return std::make_shared<LinearSplitter>();
}

}  // namespace cartreg
