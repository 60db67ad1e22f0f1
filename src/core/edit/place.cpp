#include "core/edit/place.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/edit/node_rows.h"
#include "core/search/greedy/sorted_search.h"
#include "core/source/memory/memory_rows.h"

namespace cartreg {
namespace {

using Fault = PlacedSplit::Fault;

class SplitPlacer {
 public:
  SplitPlacer(const NodeSite& site, const GivenSplit& given,
              const Workers& workers)
      : site_(site),
        given_(given),
        workers_(workers),
        own_(site.tree.nodes[site.node]) {
    for (const Index row : site.rows) {
      if (!std::isnan(given.values[row]))
        observed_.push_back(given.values[row]);
    }
  }

  PlacedSplit place() const {
    const std::optional<Split> split = given_.is_open ? best() : written();
    PlacedSplit placed;
    placed.fault = Fault::kNoSplit;
    if (!split) return placed;
    placed = divide(*split).placed;
    if (placed.fault != Fault::kNone) return placed;
    placed.split.by_hand = true;
    placed.keeps_rows =
        agrees_with_own(*split, observed_) &&
        (!has_missing() || split->missing_left == own_.split.missing_left);
    const std::array<double, 2> weights{weight_of(placed.sides[0]),
                                        weight_of(placed.sides[1])};
    if (!placed.keeps_rows && !given_.is_open)
      list_smaller(placed.split, heavier(weights[0], weights[1]));
    const int missing = split->missing_left ? 0 : 1;
    placed.names_missing = split->threshold == kInfinity ||
                           heavier(weights[1 - missing], weights[missing]);
    return placed;
  }

 private:
  struct Division {
    PlacedSplit placed;
    double loss = kInfinity;  // unless it is legal
    double slack = 0;
  };

  bool has_missing() const { return observed_.size() < site_.rows.size(); }

  double weight_of(const Rows& rows) const {
    double weight = 0;
    for (const Index row : rows) weight += site_.sample.weight(row);
    return weight;
  }

  // The best legal split, at any depth. The other columns keep their values,
  // for equations, but are sorted as if they were constant.
  std::optional<Split> best() const {
    Table masked = site_.sample.table();
    const std::vector<double> ones(masked.rows, 1);
    for (Index j = 0; j < masked.width(); ++j) {
      if (j != given_.column) masked.columns[j].values = ones.data();
    }
    Settings stump = site_.settings;
    stump.max_depth = 1;
    stump.min_split = 2;
    stump.self_sized = false;
    MemoryRows memory(site_.sample, stump, site_.rows);
    SplitSearch search;
    search.open_node = memory.root();
    search.open_node.bounds = site_.bounds;
    search.open_node.sorted = std::make_shared<SortedColumns>(
        NodeRows{&masked, site_.rows.data(), nullptr, nullptr,
                 search.open_node.size()},
        0, workers_);
    stump.splitter->examine(memory, &search, stump, workers_);
    if (!search.choice) return std::nullopt;
    return search.choice->split;
  }

  Split written() const {
    Split split{given_.column,    false,        true, true,
                given_.threshold, given_.levels};
    std::optional<bool> missing_left = given_.missing_first;
    if (parts_only_missing(split)) {
      split.levels.clear();
      split.threshold = kInfinity;
    }
    if (split.threshold == kInfinity) missing_left = false;
    if (!split.levels.empty()) {
      // As in growing, the set with the node's first level goes left.
      double first = kInfinity;
      for (const double code : observed_)
        first = code > 0 ? std::min(first, code) : first;
      split.levels_left = split.goes_left(first);
      if (missing_left) missing_left = *missing_left == split.levels_left;
    }
    std::vector<double> named = observed_;
    named.insert(named.end(), split.levels.begin(), split.levels.end());
    if (agrees_with_own(split, named) &&
        (split.threshold == kInfinity) == (own_.split.threshold == kInfinity)) {
      split.levels = own_.split.levels;
      split.levels_left = own_.split.levels_left;
      if (!missing_left) missing_left = own_.split.missing_left;
    }
    split.missing_left = missing_left ? *missing_left : is_better_left(split);
    return split;
  }

  // Whether every level goes one way, and missing values the other.
  bool parts_only_missing(const Split& split) const {
    if (!given_.missing_first || given_.labels == 0) return false;
    std::vector<double> codes(given_.labels);
    std::iota(codes.begin(), codes.end(), 1.0);
    codes.insert(codes.end(), observed_.begin(), observed_.end());
    for (const double code : codes) {
      if (split.goes_left(code) == *given_.missing_first) return false;
    }
    return true;
  }

  bool agrees_with_own(const Split& split,
                       const std::vector<double>& values) const {
    if (own_.is_leaf() || own_.split.column != split.column) return false;
    for (const double x : values) {
      if (own_.split.goes_left(x) != split.goes_left(x)) return false;
    }
    return true;
  }

  // Whether missing values lose less on the left, or else that side is larger.
  bool is_better_left(Split split) const {
    std::array<double, 2> weights{};
    for (const Index row : site_.rows) {
      const double x = given_.values[row];
      if (!std::isnan(x))
        weights[split.goes_left(x) ? 0 : 1] += site_.sample.weight(row);
    }
    const bool larger = heavier(weights[0], weights[1]);
    if (!has_missing() || weights[0] == 0 || weights[1] == 0) return larger;
    split.missing_left = larger;
    const Division usual = divide(split);
    split.missing_left = !larger;
    const Division other = divide(split);
    return larger != (other.loss < usual.loss - usual.slack - other.slack);
  }

  Division divide(const Split& split) const {
    Division result;
    PlacedSplit& placed = result.placed;
    placed.split = split;
    for (const Index row : site_.rows)
      placed.sides[split.goes_left(given_.values[row]) ? 0 : 1].push_back(row);
    if (placed.sides[0].empty() || placed.sides[1].empty()) {
      placed.fault = Fault::kEmptyChild;
      return result;
    }
    double loss = 0;
    for (const int k : {0, 1}) {
      const Node child =
          measure(site_.sample, site_.settings, placed.sides[k], {}, workers_)
              .node;
      placed.values[k] = child.value;
      loss += child.loss;
      result.slack += child.slack;
    }
    const auto [left, right] = placed.values;
    const int direction = site_.sample.table().columns[split.column].direction;
    if (!given_.is_open && split.threshold < kInfinity &&
        (left - right) * direction >
            1e-12 * std::max(std::abs(left), std::abs(right))) {
      placed.fault = Fault::kDisorder;
    } else {
      result.loss = loss;
    }
    return result;
  }

  // Lists the levels of the smaller child, so that new ones take the larger.
  // Rows of a level that the fit never saw stay on the side they were counted.
  void list_smaller(Split& split, bool left_larger) const {
    if (split.levels.empty() || split.levels_left != left_larger ||
        std::count(observed_.begin(), observed_.end(), 0.0) > 0)
      return;
    std::vector<int> others;
    for (int code = 1; code <= static_cast<int>(given_.labels); ++code) {
      if (split.goes_left(code) != left_larger) others.push_back(code);
    }
    if (others.empty()) return;
    split.levels = std::move(others);
    split.levels_left = !left_larger;
  }

  const NodeSite& site_;
  const GivenSplit& given_;
  const Workers& workers_;
  const Node& own_;
  std::vector<double> observed_;  // the node's values that are not missing
};

}  // namespace

PlacedSplit place_split(const NodeSite& site, const GivenSplit& given,
                        const Workers& workers) {
  return SplitPlacer(site, given, workers).place();
}

}  // namespace cartreg
