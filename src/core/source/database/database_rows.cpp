#include "core/source/database/database_rows.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace cartreg {
namespace {

// About the most buckets that are held at once, and the most nodes in a query.
constexpr std::size_t kMostBuckets = std::size_t{1} << 20;
constexpr std::size_t kMostNodes = 1024;

// Subtraction saves little below this many rows.
constexpr Index kFewestToSubtract = 256;
// The search allows for the rounding of a node's own sums with room to spare.
// That covers sums taken from those of an ancestor with so many times its
// squares.
constexpr double kMostShrinking = 128;
// A leaf is not searched, and its loss still has 12 digits.
constexpr double kMostLeafShrinking = 8192;

double squared(double x) { return x * x; }

// Measures the residuals from a centre that is higher by `step`.
void recentre(Cell& cell, double step) {
  cell.squares += step * (cell.weight * step - 2 * cell.sum);
  cell.sum -= cell.weight * step;
}

bool off_centre(const Totals& totals) {
  return totals.sum * (totals.sum / totals.weight) > 0x1p-20 * totals.squares;
}

void sort_by_keys(Cells& cells) {
  std::sort(cells.begin(), cells.end(),
            [](const Cell& a, const Cell& b) { return a.key < b.key; });
}

// Calls visit(some) on runs of at most `most` items.
template <class Item, class Visit>
void in_runs(const std::vector<Item>& items, std::size_t most, Visit&& visit) {
  for (auto from = items.begin(); from != items.end();) {
    const auto to =
        from + std::min<std::ptrdiff_t>(static_cast<std::ptrdiff_t>(most),
                                        items.end() - from);
    visit(std::vector<Item>(from, to));
    from = to;
  }
}

}  // namespace

DatabaseRows::DatabaseRows(Database& database, TableSummary summary,
                           const Settings& settings, QueryLimit query_limit)
    : database_(database),
      summary_(std::move(summary)),
      settings_(settings),
      query_limit_(query_limit),
      spans_(table().width()) {}

OpenNode DatabaseRows::root() {
  NodeSums& root = sums_[{0, table().rows}];
  root.at = {0, summary_.mean};
  root.n = table().rows;
  root.responses = summary_.responses;
  return {0, table().rows, 0, {}, summary_.mean, nullptr, nullptr};
}

Index DatabaseRows::buckets_of(Index first, Index last) const {
  return std::accumulate(summary_.buckets.begin() + first,
                         summary_.buckets.begin() + last, Index{0});
}

// Whether sums with these squares may be found from some that are much larger.
// The search of classes reads only their weights, which lose nothing that way.
bool DatabaseRows::keeps_digits(double squares, double scale,
                                double shrinking) const {
  return table().classes > 0 || squares * shrinking > scale;
}

// Even, so that siblings stay together.
std::size_t DatabaseRows::batch_size() const {
  const std::size_t each = (std::size_t{buckets_of(0, table().width())} + 1) *
                           (1 + table().classes / 8);
  return 2 * std::clamp<std::size_t>(kMostBuckets / each, 1, kMostNodes / 2);
}

void DatabaseRows::total(Batch nodes, const Workers& workers) {
  searched_.clear();
  std::vector<NodeSums*> summed;
  std::vector<NodeSums*> subtracted;
  for (const SplitSearch* split_search : nodes) {
    NodeSums& node = sums_of(split_search->open_node);
    if (node.parent != nullptr) {
      subtracted.push_back(&node);
    } else if ((node.sibling != nullptr && node.sibling->parent != nullptr) ||
               settings_.may_split(node.n, split_search->open_node.depth)) {
      summed.push_back(&node);
    }
  }
  sum(summed, workers.monitor());
  for (NodeSums* node : subtracted) subtract(*node);

  std::vector<SplitSearch*> unsummed;
  for (SplitSearch* split_search : nodes) {
    if (!total_from_sums(*split_search)) unsummed.push_back(split_search);
  }
  total_from_rows(unsummed, workers.monitor());
}

void DatabaseRows::sum(const std::vector<NodeSums*>& nodes, Monitor& monitor) {
  const Index width = table().width();
  for (NodeSums* node : nodes) {
    node->columns.assign(width, {});
    node->scale = 0;
  }
  for (Index first = 0, last = 0; first < width; first = last) {
    Index buckets = summary_.buckets[last++];
    while (last < width &&
           buckets + summary_.buckets[last] <= query_limit_.cells)
      buckets += summary_.buckets[last++];
    in_runs(nodes, query_limit_.cells / buckets, [&](const auto& some) {
      monitor.check();
      sum_columns(some, first, last);
    });
  }
}

void DatabaseRows::sum_columns(const std::vector<NodeSums*>& nodes, Index first,
                               Index last) {
  std::vector<NodeCentre> centres;
  centres.reserve(nodes.size());
  for (const NodeSums* node : nodes) centres.push_back(node->at);
  const bool is_root = centres[0].id == 0;
  Cells cells = database_.buckets(centres, first, last, is_root);
  sort_by_keys(cells);

  auto cell = cells.begin();
  Index start = 0;
  for (NodeSums* node : nodes) {
    for (Index j = first; j < last; start += summary_.buckets[j++]) {
      spans_[j].resize(summary_.buckets[j], {kNaN, kNaN});
      std::uint64_t rows = 0;
      for (; cell != cells.end() && cell->key < start + summary_.buckets[j];
           ++cell) {
        cell->key -= start;
        if (is_root) spans_[j][cell->key] = cell->span;
        cell->span = spans_[j][cell->key];
        expect_unchanged(cell->key + 1 == summary_.buckets[j] ||
                         cell->span.lowest <= cell->span.highest);
        rows += cell->n;
        if (j == 0) node->scale += cell->squares;
        node->columns[j].push_back(*cell);
      }
      expect_unchanged(rows == node->n);
    }
  }
}

void DatabaseRows::subtract(NodeSums& node) {
  NodeSums& parent = *std::exchange(node.parent, nullptr);
  const NodeSums& sibling = *node.sibling;
  std::vector<Cells> columns = std::exchange(parent.columns, {});
  --kept_;
  double squares = 0;
  for (Index j = 0; j < columns.size(); ++j) {
    Cells& rest = node.columns.emplace_back();
    auto other = sibling.columns[j].begin();
    for (Cell& cell : columns[j]) {
      const double rounding = 0x1p-30 * cell.squares;
      if (other != sibling.columns[j].end() && other->key == cell.key) {
        Cell taken = *other++;
        expect_unchanged(taken.n <= cell.n);
        recentre(taken, parent.at.centre - sibling.at.centre);
        cell.n -= taken.n;
        cell.weight -= taken.weight;
        cell.sum -= taken.sum;
        cell.squares -= taken.squares;
        for (Index k = 0; k < table().classes; ++k)
          cell.classes[k] -= taken.classes[k];
      }
      if (cell.n == 0) continue;
      recentre(cell, node.at.centre - parent.at.centre);
      cell.absolute =
          std::max(cell.absolute, std::sqrt(cell.weight * rounding));
      if (j == 0) squares += cell.squares;
      rest.push_back(std::move(cell));
    }
    expect_unchanged(other == sibling.columns[j].end());
  }
  node.scale = parent.scale;
  if (!keeps_digits(squares, node.scale, kMostShrinking)) node.columns.clear();
}

// Buckets say nothing of the least and greatest response. The parent's serve,
// unless they are so far out that the search's allowance for rounding would
// show it, as they are for a node whose responses are all alike.
bool DatabaseRows::total_from_sums(SplitSearch& split_search) {
  const NodeSums& node = sums_of(split_search.open_node);
  Cell whole = node.columns.empty() ? node.whole : Cell();
  if (!node.columns.empty()) {
    for (const Cell& cell : node.columns[0]) whole.absorb(cell);
  }
  if (whole.n == 0) return false;
  Totals& totals = split_search.totals;
  totals = {node.n,
            whole.weight,
            node.responses.lowest,
            node.responses.highest,
            node.at.centre,
            whole.sum,
            std::max(whole.squares, 0.0)};
  totals.absolute = std::sqrt(totals.weight * totals.squares);
  totals.classes = std::move(whole.classes);
  if (table().classes > 0) return true;
  const double magnitude = std::max(-totals.lowest, totals.highest);
  return !off_centre(totals) &&
         squared(magnitude) * totals.weight < 0x1p20 * totals.squares;
}

void DatabaseRows::total_from_rows(std::vector<SplitSearch*> nodes,
                                   Monitor& monitor) {
  // Each round gains 15 digits on the centre, of the 600 that doubles span.
  for (int round = 0; round < 40 && !nodes.empty(); ++round) {
    in_runs(std::exchange(nodes, {}), query_limit_.cells,
            [&](const auto& some) {
              monitor.check();
              std::vector<NodeCentre> centres;
              centres.reserve(some.size());
              for (const SplitSearch* one : some)
                centres.push_back(sums_of(one->open_node).at);
              Cells cells = database_.totals(centres);
              sort_by_keys(cells);
              expect_unchanged(cells.size() == some.size());
              for (std::size_t i = 0; i < some.size(); ++i) {
                if (!accept_totals(*some[i], cells[i]))
                  nodes.push_back(some[i]);
                some[i]->totals.classes = std::move(cells[i].classes);
              }
            });
  }
  expect_unchanged(nodes.empty());
}

// Returns false, and moves the centre, if that is too far from the mean.
bool DatabaseRows::accept_totals(SplitSearch& split_search, const Cell& cell) {
  NodeSums& node = sums_of(split_search.open_node);
  expect_unchanged(cell.n == node.n && cell.weight > 0);
  node.responses = cell.span;
  const auto [lowest, highest] = cell.span;
  Totals& totals = split_search.totals;
  if (lowest == highest) {
    node.columns.clear();
    totals = {cell.n, cell.weight, lowest, highest, lowest};
    return true;
  }
  totals = {cell.n,         cell.weight, lowest,       highest,
            node.at.centre, cell.sum,    cell.squares, cell.absolute};
  const double rounding = 2 * kEpsilon * std::abs(totals.centre);
  if (!off_centre(totals) ||
      std::abs(totals.mean() - totals.centre) <= rounding)
    return true;
  node.at.centre = totals.mean();
  node.columns.clear();
  return false;
}

void DatabaseRows::sum_buckets(Batch nodes, Extra extra,
                               const Workers& workers) {
  if (extra != summary_.extra)
    throw std::invalid_argument("This loss needs its rows in memory.");
  std::vector<NodeSums*> lacking;
  for (const SplitSearch* split_search : nodes) {
    if (sums_of(split_search->open_node).columns.empty())
      lacking.push_back(&sums_of(split_search->open_node));
  }
  sum(lacking, workers.monitor());

  for (SplitSearch* split_search : nodes) {
    NodeSums& node = sums_of(split_search->open_node);
    DatabaseNode& searched = searched_.emplace_back();
    searched.at = node.at;
    split_search->columns.resize(table().width());
    for (Index j = 0; j < table().width(); ++j) {
      Cells cells = node.columns[j];
      // By Cauchy and Schwarz. What is there already allows for subtraction.
      for (Cell& cell : cells) {
        cell.absolute += std::sqrt(cell.weight * std::max(cell.squares, 0.0)) *
                         (1 + 0x1p-20);
      }
      searched.columns.emplace_back(
          split_search->columns[j], std::move(cells), summary_.buckets[j] - 1,
          table().columns[j].scale != Scale::kCategory, extra);
    }
    // A difference would lose light rows, and whether a total is exactly 0.
    const bool subtracts =
        !summary_.weighted && extra != Extra::kResponses &&
        split_search->open_node.depth + 1 < settings_.max_depth &&
        node.n >= kFewestToSubtract && kept_ < batch_size();
    if (subtracts) {
      ++kept_;
    } else {
      node.columns.clear();
    }
  }
}

void DatabaseRows::open_buckets(Batch /*nodes*/, const Workers& workers) {
  workers.monitor().check();
  refine(searched_, database_, query_limit_);
}

void DatabaseRows::sum_losses(Batch nodes, const LossFunction& /*loss*/,
                              const Workers& workers) {
  const std::vector<SplitSearch*> all(nodes.begin(), nodes.end());
  in_runs(all, query_limit_.cells, [&](const auto& some) {
    workers.monitor().check();
    std::vector<NodeCentre> centres;
    centres.reserve(some.size());
    for (const SplitSearch* one : some)
      centres.push_back({sums_of(one->open_node).at.id, one->node.value});
    Cells cells = database_.losses(centres);
    sort_by_keys(cells);
    expect_unchanged(cells.size() == some.size());
    for (std::size_t i = 0; i < some.size(); ++i)
      some[i]->node.loss = std::max(cells[i].sum, 0.0);
  });
}

void DatabaseRows::inherit(NodeSums& child, Cell sums,
                           const NodeSums& parent) const {
  recentre(sums, child.at.centre - parent.at.centre);
  if (sums.n == child.n &&
      keeps_digits(sums.squares, parent.scale, kMostLeafShrinking))
    child.whole = std::move(sums);
}

void DatabaseRows::divide(Batch nodes, const Workers& /*workers*/) {
  for (const SplitSearch* split_search : nodes) {
    NodeSums& parent = sums_of(split_search->open_node);
    const Split& split = split_search->choice->split;
    database_.divide(parent.at.id, split);
    // Only the last batch is still at hand.
    const auto searched = std::find_if(
        searched_.begin(), searched_.end(),
        [&](const DatabaseNode& one) { return one.at.id == parent.at.id; });
    std::array<NodeSums*, 2> children{};
    for (const int k : {0, 1}) {
      const OpenNode& open_node = split_search->children[k];
      const auto id = static_cast<Index>(sums_.size());
      NodeSums& child =
          *(children[k] = &sums_[{open_node.begin, open_node.end}]);
      child.at = {id, open_node.value};
      child.n = open_node.size();
      child.responses = parent.responses;
      if (searched != searched_.end() &&
          !settings_.may_split(child.n, open_node.depth))
        inherit(child, searched->columns[split.column].sides(split)[k], parent);
    }
    if (parent.columns.empty()) continue;

    if (children[0]->n < children[1]->n) std::swap(children[0], children[1]);
    NodeSums& larger = *children[0];
    const double expected =
        (split_search->totals.squares - split_search->choice->gain) * larger.n /
        parent.n;
    if (settings_.may_split(larger.n, split_search->open_node.depth + 1) &&
        keeps_digits(expected, parent.scale, kMostShrinking / 4)) {
      larger.parent = &parent;
      larger.sibling = children[1];
      children[1]->sibling = &larger;
    } else {
      parent.columns.clear();
      --kept_;
    }
  }
}

}  // namespace cartreg
