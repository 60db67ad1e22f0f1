// The work on one node, for any type of loss: summarise it and find its split.
#pragma once

#include <memory>
#include <stdexcept>
#include <tuple>

#include "core/search/greedy/bucket_search.h"
#include "core/search/greedy/sorted_search.h"
#include "core/search/splitter.h"

namespace cartreg {

// Fills in the node, and returns whether it may be split.
bool summarise(SplitSearch& split_search, const Summary& summary,
               const Settings& settings);

// The rows of a node, which must be in memory.
NodeRows rows_in_memory(const OpenNode& open_node);

// Their sorted columns, which are made when they are first asked for.
const SortedColumns& sorted_columns(OpenNode& open_node, const NodeRows& rows,
                                    const Workers& workers);

// Chooses among a node's sorted columns. `scale` is its
// `squared_error_scale()`.
std::optional<Choice> search_sorted(
    const SplitRules& node, NodeRows rows, OpenNode& open_node, double scale,
    const Workers& workers,
    FunctionRef<void(const NodeRows&, Index, Run, CutScan&)> scan);

// A child's loss for teaching, where mere rounding shows as 0.
inline double shown_loss(const Summary& node, double loss) {
  return loss > node.gain_slack ? loss : 0;
}

// Every legal split of a node, for teaching. `own` is its split, or null.
std::vector<CandidateSplit> list_candidates(
    const SplitRules& node, const NodeRows& rows, const Split* own,
    const Workers& workers, FunctionRef<void(Index, Run, CutScan&)> scan);

// If a loss is a multiple of the responses' squared error, that multiple, and
// otherwise 0. Overloads for such losses are beside their splitters.
template <class Loss, class... Parameter>
double squared_error_scale(const Loss& /*loss*/, Parameter... /*parameter*/) {
  return 0;
}

// A loss that needs its rows at hand.
template <class Loss, class... Parameter>
class RowSplitter : public Splitter {
 public:
  explicit RowSplitter(Parameter... parameter) : parameter_(parameter...) {}

  void examine(RowSource& source, Batch nodes, const Settings& settings,
               const Workers& workers) const override {
    for (SplitSearch* split_search : nodes) {
      const OpenNode& open_node = split_search->open_node;
      const NodeRows rows = rows_in_memory(open_node);
      const Loss loss = make(rows, open_node.bounds);
      if (summarise(*split_search, loss.summary, settings)) {
        search({loss, source.table(), rows.n, settings, open_node.bounds,
                workers.monitor()},
               rows, *split_search, workers);
      }
    }
  }

  Candidates candidates(const NodeRows& rows, Bounds bounds, const Split* split,
                        const Settings& settings,
                        const Workers& workers) const override {
    Loss loss = make(rows, {});
    if constexpr (kDefersLoss<Loss>) loss.measure();
    Candidates result{loss.summary, {}, {}};
    if (loss.summary.stop != Stop::kNone) return result;
    const NodeContext<Loss> node{loss,     *rows.table, rows.n,
                                 settings, bounds,      workers.monitor()};
    result.candidates = list_candidates(
        node, rows, split, workers, [&](Index j, Run run, CutScan& out) {
          with_sorted_cuts(node, rows, j, run, out);
        });

    if (split == nullptr) return result;
    auto left = loss.side(split->column);
    auto right = left;
    for (Index i = 0; i < rows.n; ++i)
      loss.add(split->goes_left(rows.x(split->column, i)) ? left : right, i);
    if (left.n > 0 && right.n > 0)
      result.given = {*split,
                      shown_loss(loss.summary, loss.loss(loss.close(left))),
                      shown_loss(loss.summary, loss.loss(loss.close(right)))};
    return result;
  }

 protected:
  // `from` is a node's rows or its totals.
  template <class From>
  Loss make(const From& from, Bounds bounds) const {
    return Loss(from, bounds, std::get<Parameter>(parameter_)...);
  }

  // Sets the choice of a node in memory, by sorting.
  virtual void search(const NodeContext<Loss>& node, const NodeRows& rows,
                      SplitSearch& split_search, const Workers& workers) const {
    split_search.choice = search_sorted(
        node, rows, split_search.open_node,
        rows.w == nullptr
            ? squared_error_scale(node.loss, std::get<Parameter>(parameter_)...)
            : 0,
        workers, [&](const NodeRows& near, Index j, Run run, CutScan& out) {
          with_sorted_cuts(node, near, j, run, out);
        });
  }

 private:
  std::tuple<Parameter...> parameter_;
};

// A loss that needs only sums, so that its rows may be anywhere.
template <class Loss, class... Parameter>
class SumSplitter : public RowSplitter<Loss, Parameter...> {
  using Base = RowSplitter<Loss, Parameter...>;

 public:
  using Base::Base;

  void examine(RowSource& source, Batch nodes, const Settings& settings,
               const Workers& workers) const override {
    const auto make_loss = [&](SplitSearch& node) {
      std::unique_ptr<BucketLoss> result;
      const Loss loss = this->make(node.totals, node.open_node.bounds);
      if (summarise(node, loss.summary, settings)) {
        result.reset(new BucketLossOf<Loss>(loss, source.table(), settings,
                                            node.open_node, workers.monitor()));
      }
      return result;
    };
    const OpenNode& first = nodes[0].open_node;
    if ((first.memory != nullptr && !first.memory->suits_buckets(first)) ||
        !search_buckets(source, nodes, Loss::kExtra, make_loss, workers)) {
      Base::examine(source, nodes, settings, workers);
    }
  }
};

}  // namespace cartreg
