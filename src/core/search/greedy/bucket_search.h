// Search path 2, for large nodes: bound, then refine.
//
// Cuts between buckets give a gain that is surely reached. Inside a bucket, the
// loss caps the gain from the bucket's sums. Only buckets whose cap reaches the
// best edge are opened, and scanned row by row. This file sees nothing but a
// node's histograms, wherever its rows are.
#pragma once

#include <optional>
#include <vector>

#include "core/search/greedy/choose.h"
#include "core/search/greedy/legal_bins.h"
#include "core/search/greedy/levels.h"

namespace cartreg {

template <class Loss>
class BucketSearch {
 public:
  BucketSearch(const Loss& loss, const Table& table, const Settings& settings,
               SplitSearch& split_search, Monitor& monitor)
      : loss_(loss),
        node_{loss_,
              table,
              split_search.open_node.size(),
              settings,
              split_search.open_node.bounds,
              monitor},
        split_search_(split_search),
        columns_(table.width()) {}
  BucketSearch(const BucketSearch&) = delete;

  SplitSearch& split_search() const { return split_search_; }

  // Marks the bins that the source must open, and returns the share of the
  // node's values that they hold.
  double bound(const Workers& workers) {
    std::atomic<double> rival{floor_};
    const Workers team =
        workers.for_values(bounded_ ? 0 : columns_.size() * 256);
    team.for_each(columns_.size(), [&](std::size_t j) {
      if (is_settled(j)) return;
      columns_[j].reached = raise(rival, [&](double known) {
        return best_edge(static_cast<Index>(j), known);
      });
    });
    double reached = -kInfinity;
    for (const Bounded& column : columns_)
      reached = std::max(reached, column.reached);
    // Twice, since the refined scan rounds differently from this one.
    floor_ = node_.tie_with(node_.tie_with(reached));
    std::atomic<std::uint64_t> open{0};
    team.for_each(columns_.size(), [&](std::size_t j) {
      if (!is_settled(j)) open += mark_open(static_cast<Index>(j));
    });
    bounded_ = true;
    return static_cast<double>(open) / node_.n /
           static_cast<double>(columns_.size());
  }

  // Whether the source has answered with finer bins, which need bounding.
  bool is_pending() const {
    return std::any_of(split_search_.columns.begin(),
                       split_search_.columns.end(),
                       [](const Histogram& column) {
                         return !column.open.empty() && column.rows.empty();
                       });
  }

  std::optional<Choice> choose(const Workers& workers) {
    if (split_search_.open_node.memory == nullptr && is_alike())
      split_search_.node.stop = Stop::kAlike;
    return choose_split(node_, floor_, workers, [&](Index j, auto&& use) {
      Bounded& column = columns_[j];
      const Histogram& histogram = split_search_.columns[j];
      if (histogram.open.empty() && column.reached < floor_) return;
      if (column.levels) {
        use(*column.levels);
        return;
      }
      if (column.atoms.empty()) merge_rows(j);
      use(NumericCuts<Loss, Refined>(node_, j, {histogram, column.atoms}));
    });
  }

 private:
  using Side = typename Loss::Side;

  // Marks an atom that is a whole bin. Rows have ids below 2^30.
  static constexpr Index kWholeBin = Index{1} << 31;

  struct Bounded {
    double reached = -kInfinity;  // the best gain between buckets
    std::optional<LevelCuts<Loss>> levels;
    Buffer<Keyed> atoms;
  };

  // The bins, as a sequence for the scan.
  struct Bins {
    const Histogram& histogram;

    Index size() const { return histogram.size(); }
    Index observed() const { return histogram.observed(); }
    bool separates(Index /*i*/) const { return true; }
    void add(const Loss& loss, Side& side, Index i) const {
      loss.add_bin(side, histogram, i);
    }
  };

  // Open bins row by row, and the others whole. A cap covers its bucket's edges
  // too, so the neighbours of a winning cut are rows or buckets of one value.
  struct Refined {
    const Histogram& histogram;
    const Buffer<Keyed>& atoms;

    Index size() const { return static_cast<Index>(atoms.size()); }
    Index observed() const { return size() - (histogram.has_missing ? 1 : 0); }
    double value(Index i) const { return atoms[i].key; }
    bool separates(Index i) const { return value(i) != value(i + 1); }
    void add(const Loss& loss, Side& side, Index i) const {
      const Index id = atoms[i].id;
      if (id < kWholeBin) {
        loss.add_row(side, histogram.y, histogram.w, id);
      } else {
        loss.add_bin(side, histogram, id - kWholeBin);
      }
    }
  };

  // Whether the source has no more to say about a column.
  bool is_settled(std::size_t j) const {
    const Histogram& column = split_search_.columns[j];
    return bounded_ && (column.open.empty() || !column.rows.empty());
  }

  // Whether the bins show that no column varies.
  bool is_alike() const {
    for (Index j = 0; j < columns_.size(); ++j) {
      const Histogram& column = split_search_.columns[j];
      if (column.size() > 1 ||
          (!column.has_missing && !columns_[j].levels &&
           column.span(0).lowest < column.span(0).highest)) {
        return false;
      }
    }
    return true;
  }

  double best_edge(Index j, double rival) {
    const Histogram& histogram = split_search_.columns[j];
    if (node_.column(j).scale != Scale::kCategory) {
      return best_gain(node_, NumericCuts<Loss, Bins>(node_, j, {histogram}),
                       rival);
    }
    std::vector<typename LevelCuts<Loss>::Level> levels;
    levels.reserve(histogram.size());
    for (Index i = 0; i < histogram.size(); ++i) {
      levels.push_back({i < histogram.observed()
                            ? static_cast<int>(histogram.bins[i].bucket) + 1
                            : LevelCuts<Loss>::kMissing,
                        loss_.side(j)});
      loss_.add_bin(levels.back().group, histogram, i);
    }
    return best_gain(
        node_, columns_[j].levels.emplace(node_, j, std::move(levels)), rival);
  }

  // Returns the number of rows that it asks for.
  Index mark_open(Index j) {
    Histogram& histogram = split_search_.columns[j];
    if (columns_[j].levels) return 0;
    std::vector<Index>& open = histogram.open;
    open.clear();
    const Index observed = histogram.observed();
    const auto may_reach = loss_.may_reach(floor_);
    for (Index k = observed; k <= histogram.size(); ++k) {
      Side left = loss_.side(j);
      if (k > observed) loss_.add_bin(left, histogram, observed);
      for (Index i = 0; i < observed; loss_.add_bin(left, histogram, i++)) {
        if (may_reach(left, histogram, i) &&
            histogram.span(i).lowest < histogram.span(i).highest) {
          open.push_back(i);
        }
      }
    }
    std::sort(open.begin(), open.end());
    open.erase(std::unique(open.begin(), open.end()), open.end());
    if (!open.empty()) {
      LegalBins(split_search_, node_.settings, node_.column(j).direction,
                loss_.summary.value_slack)
          .keep(histogram);
    }
    if (split_search_.open_node.memory == nullptr) mark_contested(j);
    histogram.open_rows = 0;
    for (const Index i : open) histogram.open_rows += histogram.bins[i].n;
    return histogram.open_rows;
  }

  void mark_contested(Index j) {
    Histogram& histogram = split_search_.columns[j];
    histogram.contested.clear();
    NumericCuts<Loss, Bins>(node_, j, {histogram})
        .each(floor_, [&](const auto& cut, double gain) {
          if (gain < floor_) return;
          histogram.contested.push_back(cut.after);
          histogram.contested.push_back(cut.after + 1);
        });
  }

  void merge_rows(Index j) {
    Histogram& histogram = split_search_.columns[j];
    Buffer<Keyed> rows = std::move(histogram.rows);
    Buffer<Keyed>& atoms = columns_[j].atoms;
    atoms.resize(rows.size() + histogram.size());
    sort_by_key(rows.data(), atoms.data(), rows.size());

    auto from = rows.begin();
    auto to = atoms.begin();
    auto open = histogram.open.begin();
    for (Index i = 0; i < histogram.size(); ++i) {
      if (open != histogram.open.end() && *open == i) {
        to = std::copy_n(from, histogram.bins[i].n, to);
        from += histogram.bins[*open++].n;
      } else {
        *to++ = {i < histogram.observed() ? histogram.span(i).highest : kNaN,
                 kWholeBin + i};
      }
    }
    atoms.erase(to, atoms.end());
  }

  Loss loss_;
  NodeContext<Loss> node_;
  SplitSearch& split_search_;
  std::vector<Bounded> columns_;
  bool bounded_ = false;
  double floor_ = -kInfinity;  // a gain below this cannot win or tie
};

}  // namespace cartreg
