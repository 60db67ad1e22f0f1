// Search path 2, for squared error on large nodes: bound, then refine.
//
// One pass sums the residuals by bucket. Cuts between buckets give a gain that
// is surely reached. Inside a bucket the running sum stays in the range set by
// its positive and negative residuals, which caps the gain there. Only buckets
// whose cap reaches the best edge are sorted and scanned row by row.
#pragma once

#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "core/data/buckets.h"
#include "core/loss/squared.h"
#include "core/search/choose.h"
#include "core/search/histogram.h"
#include "core/search/levels.h"
#include "core/util/sort_by_key.h"

namespace cartreg {

template <bool Weighted>
class BucketSearch {
 public:
  using Loss = SquaredError<Weighted>;

  // Bounds every column. The node starts at position `begin` of `packs`.
  BucketSearch(const NodeContext<Loss>& node, const Buckets& buckets,
               const Packs& packs, Index begin, const Workers& workers)
      : node_(node),
        buckets_(buckets),
        packs_(packs),
        begin_(begin),
        columns_(node.rows.table->width()) {
    workers.for_each(packs.size(), [&](std::size_t k) {
      workers.monitor().check();
      const auto pack = static_cast<Index>(k);
      const Histograms<Weighted> sums(node.loss, node.rows.n,
                                      packs[k].data() + begin,
                                      buckets.columns_in(pack));
      double rival = -kInfinity;
      for (Index slot = 0; slot < buckets.columns_in(pack); ++slot) {
        const Index j = buckets.first_column(pack) + slot;
        columns_[j].histogram = sums.column(slot, buckets.column(j).count);
        columns_[j].reached = best_edge(j, rival);
        rival = std::max(rival, columns_[j].reached);
      }
    });
    double reached = -kInfinity;
    for (const Bounded& column : columns_)
      reached = std::max(reached, column.reached);
    // Twice, since the refined scan rounds differently from this one.
    floor_ = node.tie_with(node.tie_with(reached));
    for (Index j = 0; j < columns_.size(); ++j) mark_open(j);
  }

  // The share of the node's values that the caps failed to exclude.
  double share_to_refine() const {
    double open = 0;
    for (const Bounded& column : columns_) open += column.open_rows;
    return open / node_.rows.n / static_cast<double>(columns_.size());
  }

  std::optional<Choice> refine(const Workers& workers) {
    return choose_split(node_, floor_, workers, [&](Index j, auto&& use) {
      Bounded& column = columns_[j];
      if (column.open_rows == 0 && column.reached < floor_) return;
      if (node_.column(j).scale == Scale::kCategory) {
        use(*column.levels);
        return;
      }
      if (column.atoms.empty()) open_buckets(j);
      use(NumericCuts<Loss, Refined>(node_, j, Refined{column, node_.rows.n}));
    });
  }

 private:
  struct Bounded {
    Histogram histogram;
    double reached = -kInfinity;  // the best gain between buckets
    std::optional<LevelCuts<Loss>> levels;
    std::array<std::uint8_t, kBuckets>
        open{};  // 1 where a bucket needs refining
    Index open_rows = 0;
    Buffer<Keyed> atoms;  // ids below n are rows, and the rest whole buckets
  };

  // Open buckets row by row, and the others whole, as a sequence for the scan.
  // A cap covers its bucket's edges too, so the neighbours of a winning cut are
  // always rows or buckets of one value.
  struct Refined {
    const Bounded& column;
    Index n;

    Index size() const { return static_cast<Index>(column.atoms.size()); }
    Index observed() const {
      return size() - (column.histogram.has_missing() ? 1 : 0);
    }
    double value(Index i) const { return column.atoms[i].key; }
    bool separates(Index i) const { return value(i) != value(i + 1); }
    void add(const Loss& loss, Sums& side, Index i) const {
      const Index id = column.atoms[i].id;
      if (id < n) {
        loss.add(side, id);
      } else {
        column.histogram.add(loss, side, id - n);
      }
    }
  };

  double best_edge(Index j, double rival) {
    Bounded& column = columns_[j];
    if (node_.column(j).scale == Scale::kCategory) {
      return best_gain(node_, column.levels.emplace(node_, j, levels_of(j)),
                       rival);
    }
    return best_gain(
        node_, NumericCuts<Loss, Histogram>(node_, j, column.histogram), rival);
  }

  std::vector<typename LevelCuts<Loss>::Level> levels_of(Index j) const {
    constexpr int kMissing = LevelCuts<Loss>::kMissing;
    std::vector<typename LevelCuts<Loss>::Level> levels;
    if (buckets_.column(j).count > 0) {
      for (const Histogram::Bin& bin : columns_[j].histogram.bins) {
        levels.push_back({bin.bucket == kMissingBucket
                              ? kMissing
                              : static_cast<int>(bin.bucket) + 1,
                          bin.sums()});
      }
      return levels;
    }
    const Index count = node_.column(j).levels;
    std::vector<Sums> sums(count + 1);
    for (Index i = 0; i < node_.rows.n; ++i) {
      const double code = node_.rows.x(j, i);
      node_.loss.add(
          sums[std::isnan(code) ? count : static_cast<Index>(code) - 1], i);
    }
    for (Index k = 0; k <= count; ++k) {
      if (sums[k].n > 0)
        levels.push_back(
            {k == count ? kMissing : static_cast<int>(k) + 1, sums[k]});
    }
    return levels;
  }

  // A cut in a bucket gains at most S^2 / W_left + S^2 / W_right, where S is
  // the furthest that the running sum strays there. At the ends, where a weight
  // is near 0, it helps that no child's mean lies beyond the furthest row.
  void mark_open(Index j) {
    Bounded& column = columns_[j];
    if (node_.column(j).scale == Scale::kCategory) return;
    const Loss& loss = node_.loss;
    const double rounding = sum_rounding(node_.rows.n);
    const double slack =
        std::abs(loss.total().sum) + rounding * loss.absolute();
    const double weight = loss.total().weight * (1 - rounding);
    const double floor = floor_;
    const auto cap = [reach = loss.reach()](double sum, double child) {
      return sum < reach * child ? sum * sum / child : sum * reach;
    };

    const Histogram& histogram = column.histogram;
    const auto* const first = histogram.bins.data();
    const auto* const last = first + histogram.observed();
    for (int k = 0; k <= (histogram.has_missing() ? 1 : 0); ++k) {
      Sums left = k == 1 ? last->sums() : Sums();
      for (const auto* bin = first; bin != last; left += (bin++)->sums()) {
        const double sum =
            std::abs(left.sum + bin->sum / 2) + bin->absolute / 2 + slack;
        const double right = std::max(weight - left.weight - bin->weight, 0.0);
        if (sum * sum * (left.weight + right) < floor * left.weight * right ||
            cap(sum, left.weight) + cap(sum, right) < floor ||
            column.open[bin->bucket] != 0 ||
            buckets_.column(j).is_single(bin->bucket)) {
          continue;
        }
        column.open[bin->bucket] = 1;
        column.open_rows += bin->n;
      }
    }
  }

  void open_buckets(Index j) {
    Bounded& column = columns_[j];
    const auto& bins = column.histogram.bins;
    const Index n = node_.rows.n;
    const Index slot = buckets_.slot_of(j);
    const Pack* packs = packs_[buckets_.pack_of(j)].data() + begin_;

    Buffer<Keyed>& atoms = column.atoms;
    atoms.reserve(column.open_rows + bins.size());
    atoms.resize(column.open_rows);
    for (Index i = 0, found = 0; found < column.open_rows; ++i) {
      atoms[found].id = i;
      found += column.open[packs[i][slot]];
    }
    for (Keyed& atom : atoms) atom.key = node_.rows.x(j, atom.id);
    Buffer<Keyed> merged(atoms.size() + bins.size());
    sort_by_key(atoms.data(), merged.data(), atoms.size());

    auto from = atoms.begin();
    auto to = merged.begin();
    for (Index i = 0; i < bins.size(); ++i) {
      const Index b = bins[i].bucket;
      if (column.open[b] != 0) {
        to = std::copy_n(from, bins[i].n, to);
        from += bins[i].n;
      } else {
        *to++ = {b == kMissingBucket ? kNaN : buckets_.column(j).highest[b],
                 n + i};
      }
    }
    merged.erase(to, merged.end());
    atoms = std::move(merged);
  }

  const NodeContext<Loss>& node_;
  const Buckets& buckets_;
  const Packs& packs_;
  Index begin_;
  std::vector<Bounded> columns_;
  double floor_ = 0;  // a gain below this cannot win or tie
};

}  // namespace cartreg
