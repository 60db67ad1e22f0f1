#include "core/search/greedy/examine.h"

#include <cmath>
#include <map>
#include <stdexcept>
#include <utility>

namespace cartreg {
namespace {

// Whole sets would take room as the square of the levels, so a long one is
// abridged, unless it could be that of the node's `own` split.
CandidateSplit shown_candidate(const SplitRules& node, const Candidate& cut,
                               const Split* own) {
  constexpr Index kLongest = 500;
  constexpr Index kShown = 20;
  const Index listed = cut.levels != nullptr ? cut.levels->listed(cut) : 0;
  const bool abridged =
      listed > kLongest && (own == nullptr || own->levels.size() != listed);
  const Index most = abridged ? kShown : listed;
  const int left = cut.is_mirrored() ? 1 : 0;
  return {cut.split(node, most > 0 ? most : kUnlimited),
          shown_loss(node.summary, cut.children[left].loss),
          shown_loss(node.summary, cut.children[1 - left].loss),
          cut.levels != nullptr ? cut.levels->penalty() : 0, listed - most};
}

}  // namespace

bool summarise(SplitSearch& split_search, const Summary& summary,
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

NodeRows rows_in_memory(const OpenNode& open_node) {
  if (open_node.memory == nullptr)
    throw std::invalid_argument("This loss needs its rows in memory.");
  return open_node.memory->rows(open_node);
}

const SortedColumns& sorted_columns(OpenNode& open_node, const NodeRows& rows,
                                    const Workers& workers) {
  if (!open_node.sorted) {
    open_node.sorted =
        std::make_shared<SortedColumns>(rows, open_node.begin, workers);
  }
  return *open_node.sorted;
}

std::optional<Choice> search_sorted(
    const SplitRules& node, NodeRows rows, OpenNode& open_node, double scale,
    const Workers& workers,
    FunctionRef<void(const NodeRows&, Index, Run, CutScan&)> scan) {
  // More rows than this would leave the cache before their next column is read.
  constexpr Index kMostByRow = 4096;
  const bool by_row = open_node.by_row != nullptr && rows.n <= kMostByRow &&
                      rows.table == &open_node.memory->table();
  Scratch<Index> places(by_row ? rows.n : 0);
  if (by_row) rows = open_node.by_row->read(rows, places.data());
  const SortedColumns& sorted = sorted_columns(open_node, rows, workers);
  Scratch<double> gains(node.table.width());
  const bool quick = scale > 0 && rows.n > 2;
  if (quick)
    sorted.best_gains(node, rows.y, open_node.begin, scale, gains.data(),
                      workers);
  return choose_split(
      node, -kInfinity, workers,
      [&](Index j, CutScan& out) {
        scan(rows, j, sorted.column(j, open_node.begin, rows.n), out);
      },
      quick ? gains.data() : nullptr);
}

std::vector<CandidateSplit> list_candidates(
    const SplitRules& node, const NodeRows& rows, const Split* own,
    const Workers& workers, FunctionRef<void(Index, Run, CutScan&)> scan) {
  std::vector<CandidateSplit> candidates;
  const SortedColumns sorted(rows, 0, workers);
  for (Index j = 0; j < node.table.width(); ++j) {
    std::map<std::pair<Index, bool>, CandidateSplit> by_cut;
    const auto keep = [&](const Candidate& cut) {
      workers.monitor().check();
      by_cut[{cut.after, cut.missing_left}] = shown_candidate(node, cut, own);
    };
    const CutScan::Visit visit(keep);
    CutScan out(node, -kInfinity, &visit, true);
    scan(j, sorted.column(j, 0, rows.n), out);
    for (auto& entry : by_cut) candidates.push_back(std::move(entry.second));
  }
  return candidates;
}

}  // namespace cartreg
