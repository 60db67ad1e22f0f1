// The work on one node, for any type of loss: summarise it and find its split.
#pragma once

#include <cmath>
#include <deque>
#include <map>
#include <tuple>
#include <utility>

#include "core/search/greedy/bucket_search.h"
#include "core/search/greedy/sorted_search.h"
#include "core/search/splitter.h"

namespace cartreg {

// Refining more than this share of a node's values costs more than sorting them
// once for the whole subtree.
inline constexpr double kMostRefined = 0.3;

// Whether to sort a node in memory, and not open this share of its values.
inline bool sorting_pays(const OpenNode& open_node, const Settings& settings,
                         double open) {
  return open_node.memory != nullptr && open > kMostRefined &&
         settings.buckets < 0 && open_node.depth + 1 < settings.max_depth;
}

// Fills in the node, and returns whether it may be split.
inline bool summarise(SplitSearch& split_search, const Summary& summary,
                      const Settings& settings) {
  Node& node = split_search.node;
  node.depth = split_search.open_node.depth;
  node.n = split_search.open_node.size();
  node.weight = summary.weight;
  node.value = summary.value;
  node.free_value = summary.free_value;
  node.held = std::abs(split_search.open_node.bounds.clip(summary.free_value) -
                       summary.free_value) > summary.value_slack;
  node.loss = summary.loss;
  split_search.shares = summary.shares;
  node.slack = summary.gain_slack;
  node.stop = settings.stop_at(node.n, node.depth, summary.stop);
  return node.stop == Stop::kNone;
}

// A cut as it is shown for teaching, without its losses.
template <class Cuts, class Candidate>
CandidateSplit describe(const Cuts& cuts, const Candidate& cut,
                        const Split* /*own*/) {
  return {cuts.split(cut), 0, 0};
}

// Whole sets would take room as the square of the levels, so a long one is
// abridged, unless it could be that of the node's `own` split.
template <class Loss, class Candidate>
CandidateSplit describe(const LevelCuts<Loss>& cuts, const Candidate& cut,
                        const Split* own) {
  constexpr Index kLongest = 500;
  constexpr Index kShown = 20;
  const Index listed = cuts.listed(cut);
  if (listed > kLongest && (own == nullptr || own->levels.size() != listed))
    return {cuts.split(cut, kShown), 0, 0, listed - kShown};
  return {cuts.split(cut, listed > 0 ? listed : kUnlimited), 0, 0};
}

// A loss that needs its rows at hand.
template <class Loss, class... Parameter>
class RowSplitter : public Splitter {
 public:
  explicit RowSplitter(Parameter... parameter) : parameter_(parameter...) {}

  void examine(RowSource& source, Batch nodes, const Settings& settings,
               const Workers& workers) const override {
    for (SplitSearch* split_search : nodes) {
      OpenNode& open_node = split_search->open_node;
      if (open_node.memory == nullptr)
        throw std::invalid_argument("This loss needs its rows in memory.");
      const NodeRows rows = open_node.memory->rows(open_node);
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
    const auto shown = [&](const typename Loss::Part& part) {
      const double value = loss.loss(part);
      return value > loss.summary.gain_slack ? value : 0;
    };

    const NodeContext<Loss> node{loss,     *rows.table, rows.n,
                                 settings, bounds,      workers.monitor()};
    const SortedColumns sorted(rows, 0, workers);
    const auto list = [&](const auto& cuts) {
      std::map<std::pair<Index, bool>, CandidateSplit> by_cut;
      cuts.each(-kInfinity, [&](const auto& cut, double /*gain*/) {
        workers.monitor().check();
        CandidateSplit candidate = describe(cuts, cut, split);
        candidate.left_loss = shown(cut.left);
        candidate.right_loss = shown(cut.right);
        if (cuts.mirrors(cut))
          std::swap(candidate.left_loss, candidate.right_loss);
        by_cut[{cut.after, cut.missing_left}] = std::move(candidate);
      });
      for (auto& entry : by_cut)
        result.candidates.push_back(std::move(entry.second));
    };
    for (Index j = 0; j < rows.table->width(); ++j)
      with_sorted_cuts(node, rows, j, sorted.column(j, 0, rows.n), list);

    if (split == nullptr) return result;
    auto left = loss.side(split->column);
    auto right = left;
    for (Index i = 0; i < rows.n; ++i)
      loss.add(split->goes_left(rows.x(split->column, i)) ? left : right, i);
    if (left.n > 0 && right.n > 0)
      result.given = {*split, shown(loss.close(left)),
                      shown(loss.close(right))};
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
    OpenNode& open_node = split_search.open_node;
    if (!open_node.sorted)
      open_node.sorted =
          std::make_shared<SortedColumns>(rows, open_node.begin, workers);
    split_search.choice =
        choose_split(node, -kInfinity, workers, [&](Index j, auto&& use) {
          with_sorted_cuts(node, rows, j,
                           open_node.sorted->column(j, open_node.begin, rows.n),
                           use);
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
    const OpenNode& first = nodes[0].open_node;
    if (first.memory != nullptr && !first.memory->suits_buckets(first)) {
      Base::examine(source, nodes, settings, workers);
      return;
    }
    source.total(nodes, workers);
    std::deque<Bounded> searches;
    std::vector<Bounded*> pending;
    for (SplitSearch* split_search : nodes) {
      const Loss loss =
          this->make(split_search->totals, split_search->open_node.bounds);
      if (!summarise(*split_search, loss.summary, settings)) continue;
      pending.push_back(&searches.emplace_back(
          loss, source.table(), settings, *split_search, workers.monitor()));
    }
    if (pending.empty()) return;
    source.sum_buckets(split_searches(pending), Loss::kExtra, workers);

    while (!pending.empty()) {
      std::vector<double> open(pending.size());
      workers.for_nodes(pending.size(),
                        [&](std::size_t i, const Workers& team) {
                          open[i] = pending[i]->bound(team);
                        });
      if (sorting_pays(first, settings, open[0])) {
        nodes[0].columns.clear();
        Base::examine(source, nodes, settings, workers);
        return;
      }
      if (keep_pending(pending))
        source.open_buckets(split_searches(pending), workers);
      keep_pending(pending);
    }
    workers.for_nodes(searches.size(), [&](std::size_t i, const Workers& team) {
      searches[i].split_search().choice = searches[i].choose(team);
      searches[i].split_search().columns.clear();
    });
  }

 private:
  using Bounded = BucketSearch<Loss>;

  static std::vector<SplitSearch*> split_searches(
      const std::vector<Bounded*>& searches) {
    std::vector<SplitSearch*> nodes;
    nodes.reserve(searches.size());
    for (const Bounded* search : searches)
      nodes.push_back(&search->split_search());
    return nodes;
  }

  // Returns whether any are left.
  static bool keep_pending(std::vector<Bounded*>& searches) {
    searches.erase(
        std::remove_if(searches.begin(), searches.end(),
                       [](const Bounded* one) { return !one->is_pending(); }),
        searches.end());
    return !searches.empty();
  }
};

}  // namespace cartreg
