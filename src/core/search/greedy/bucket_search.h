// Search path 2, for large nodes: bound, then refine.
//
// Cuts between buckets give a gain that is surely reached. Inside a bucket, the
// loss caps the gain from the bucket's sums. Only buckets whose cap reaches the
// best edge are opened, and scanned row by row. This file sees nothing but a
// node's histograms, wherever its rows are.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/search/greedy/choose.h"
#include "core/search/greedy/levels.h"

namespace cartreg {

// Whether to sort a node in memory, and not open this share of its values.
bool sorting_pays(const OpenNode& open_node, const Settings& settings,
                  double open);

// A histogram's bins, as a sequence for the scan.
struct Bins {
  const Histogram& histogram;

  Index size() const { return histogram.size(); }
  Index observed() const { return histogram.observed(); }
  bool separates(Index /*i*/) const { return true; }
  double value(Index i) const { return histogram.span(i).highest; }
  template <class Loss>
  void add(const Loss& loss, typename Loss::Side& side, Index i) const {
    loss.add_bin(side, histogram, i);
  }
};

// Open bins row by row, and the others whole. A cap covers its bucket's edges
// too, so the neighbours of a winning cut are rows or buckets of one value.
struct RefinedBins {
  // Marks an atom that is a whole bin. Rows have ids below 2^30.
  static constexpr Index kWholeBin = Index{1} << 31;

  const Histogram& histogram;
  const Buffer<Keyed>& atoms;

  Index size() const { return static_cast<Index>(atoms.size()); }
  Index observed() const { return size() - (histogram.has_missing ? 1 : 0); }
  double value(Index i) const { return atoms[i].key; }
  bool separates(Index i) const { return value(i) != value(i + 1); }
  template <class Loss>
  void add(const Loss& loss, typename Loss::Side& side, Index i) const {
    const Index id = atoms[i].id;
    if (id < kWholeBin) {
      loss.add_row(side, histogram.y, histogram.w, id);
    } else {
      loss.add_bin(side, histogram, id - kWholeBin);
    }
  }
};

// What the search asks of one node's loss.
class BucketLoss {
 public:
  virtual ~BucketLoss() = default;

  virtual const SplitRules& rules() const = 0;
  virtual void scan(Index j, const Bins& bins, CutScan& out) const = 0;
  virtual void scan(Index j, const RefinedBins& bins, CutScan& out) const = 0;
  virtual std::unique_ptr<LevelSearch> levels(Index j,
                                              const Histogram& bins) const = 0;

  // Adds to `open` each bin in which a cut may gain `floor`, with missing
  // values on the given side.
  virtual void find_open(Index j, Histogram& histogram, bool missing_left,
                         double floor) const = 0;
};

// Gives the loss of a node that has its `totals`, or null if it stays a leaf.
using MakeBucketLoss = FunctionRef<std::unique_ptr<BucketLoss>(SplitSearch&)>;

// Sets the choice of each node. Returns false, and sets none, if they are in
// memory and the bounds leave so much open that sorting pays.
bool search_buckets(RowSource& source, Batch nodes, Extra extra,
                    MakeBucketLoss make_loss, const Workers& workers);

template <class Loss>
class BucketLossOf final : public BucketLoss {
 public:
  BucketLossOf(const Loss& loss, const Table& table, const Settings& settings,
               const OpenNode& open_node, Monitor& monitor)
      : loss_(loss),
        node_(loss_, table, open_node.size(), settings, open_node.bounds,
              monitor) {}
  BucketLossOf(const BucketLossOf&) = delete;

 private:
  const SplitRules& rules() const override { return node_; }

  void scan(Index j, const Bins& bins, CutScan& out) const override {
    out(NumericCuts<Loss, Bins>(node_, j, bins));
  }
  void scan(Index j, const RefinedBins& bins, CutScan& out) const override {
    out(NumericCuts<Loss, RefinedBins>(node_, j, bins));
  }

  std::unique_ptr<LevelSearch> levels(Index j,
                                      const Histogram& bins) const override {
    auto* cuts = new LevelCuts<Loss>(node_, j, bins.size());
    std::unique_ptr<LevelSearch> owner(cuts);
    for (Index i = 0; i < bins.size(); ++i) {
      auto group = loss_.side(j);
      loss_.add_bin(group, bins, i);
      cuts->push(i < bins.observed() ? static_cast<int>(bins.bins[i].bucket) + 1
                                     : LevelSearch::kMissing,
                 group);
    }
    cuts->rank();
    return owner;
  }

  void find_open(Index j, Histogram& histogram, bool missing_left,
                 double floor) const override {
    const Index observed = histogram.observed();
    const auto may_reach = loss_.may_reach(floor);
    auto left = loss_.side(j);
    if (missing_left) loss_.add_bin(left, histogram, observed);
    for (Index i = 0; i < observed; loss_.add_bin(left, histogram, i++)) {
      if (may_reach(left, histogram, i) &&
          histogram.span(i).lowest < histogram.span(i).highest) {
        histogram.open.push_back(i);
      }
    }
  }

  Loss loss_;
  NodeContext<Loss> node_;
};

}  // namespace cartreg
