#include "core/search/greedy/bucket_search.h"

#include <algorithm>
#include <utility>

#include "core/search/greedy/legal_bins.h"

namespace cartreg {
namespace {

// Refining more than this share of a node's values costs more than sorting them
// once for the whole subtree.
constexpr double kMostRefined = 0.3;

// The search of one node.
class BucketSearch {
 public:
  BucketSearch(std::unique_ptr<BucketLoss> loss, SplitSearch& split_search)
      : loss_(std::move(loss)),
        node_(loss_->rules()),
        split_search_(split_search),
        columns_(node_.table.width()) {}

  SplitSearch& split_search() const { return split_search_; }

  // Marks the bins that the source must open, and returns whether sorting pays.
  bool bound(const Workers& workers) {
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
    return sorting_pays(split_search_.open_node, node_.settings,
                        static_cast<double>(open) / node_.n /
                            static_cast<double>(columns_.size()));
  }

  // Whether some bins are yet to be bounded or opened.
  bool is_pending() const {
    if (!bounded_) return true;
    for (std::size_t j = 0; j < columns_.size(); ++j) {
      if (!is_settled(j)) return true;
    }
    return false;
  }

  void choose(const Workers& workers) {
    if (split_search_.open_node.memory == nullptr && is_alike())
      split_search_.node.stop = Stop::kAlike;
    split_search_.choice =
        choose_split(node_, floor_, workers, [&](Index j, CutScan& out) {
          Bounded& column = columns_[j];
          const Histogram& histogram = split_search_.columns[j];
          if (histogram.open.empty() && column.reached < floor_) return;
          if (column.levels) return column.levels->scan(out);
          if (column.atoms.empty()) merge_rows(j);
          loss_->scan(j, RefinedBins{histogram, column.atoms}, out);
        });
    split_search_.columns.clear();
    // Many nodes may wait to be divided, and their sums could outweigh them.
    if (node_.settings.max_leaves != kUnlimited &&
        node_.n < 2048 * (1 + node_.table.classes / 2))
      split_search_.open_node.known.reset();
  }

 private:
  struct Bounded {
    double reached = -kInfinity;  // the best gain between buckets
    std::unique_ptr<LevelSearch> levels;
    Buffer<Keyed> atoms;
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
    CutScan out(node_, rival);
    if (node_.column(j).scale == Scale::kCategory) {
      columns_[j].levels = loss_->levels(j, histogram);
      columns_[j].levels->scan(out);
    } else {
      loss_->scan(j, Bins{histogram}, out);
    }
    return out.best();
  }

  // Returns the number of rows that it would have to sort.
  Index mark_open(Index j) {
    Histogram& histogram = split_search_.columns[j];
    if (columns_[j].levels) return 0;
    std::vector<Index>& open = histogram.open;
    open.clear();
    loss_->find_open(j, histogram, false, floor_);
    if (histogram.has_missing) {
      loss_->find_open(j, histogram, true, floor_);
      std::sort(open.begin(), open.end());
      open.erase(std::unique(open.begin(), open.end()), open.end());
    }
    if (!open.empty()) {
      LegalBins(split_search_, node_.settings, node_.column(j).direction,
                node_.summary.value_slack)
          .keep(histogram);
    }
    if (split_search_.open_node.memory == nullptr) mark_contested(j);
    histogram.open_rows = 0;
    for (const Index i : open) histogram.open_rows += histogram.bins[i].n;
    return histogram.is_rough ? 0 : histogram.open_rows;
  }

  void mark_contested(Index j) {
    Histogram& histogram = split_search_.columns[j];
    histogram.contested.clear();
    const auto mark = [&](const Candidate& cut) {
      histogram.contested.push_back(cut.after);
      histogram.contested.push_back(cut.after + 1);
    };
    const CutScan::Visit visit(mark);
    CutScan out(node_, floor_, &visit);
    loss_->scan(j, Bins{histogram}, out);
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
                 RefinedBins::kWholeBin + i};
      }
    }
    atoms.erase(to, atoms.end());
  }

  std::unique_ptr<BucketLoss> loss_;
  const SplitRules& node_;
  SplitSearch& split_search_;
  std::vector<Bounded> columns_;
  bool bounded_ = false;
  double floor_ = -kInfinity;  // a gain below this cannot win or tie
};

}  // namespace

bool sorting_pays(const OpenNode& open_node, const Settings& settings,
                  double open) {
  return open_node.memory != nullptr && open > kMostRefined &&
         settings.buckets < 0 && open_node.depth + 1 < settings.max_depth;
}

bool search_buckets(RowSource& source, Batch nodes, Extra extra,
                    MakeBucketLoss make_loss, const Workers& workers) {
  source.total(nodes, workers);
  std::vector<BucketSearch> searches;
  searches.reserve(nodes.size());
  for (SplitSearch* split_search : nodes) {
    if (auto loss = make_loss(*split_search))
      searches.emplace_back(std::move(loss), *split_search);
  }
  const auto pending = [&] {
    std::vector<SplitSearch*> result;
    for (const BucketSearch& search : searches) {
      if (search.is_pending()) result.push_back(&search.split_search());
    }
    return result;
  };
  if (searches.empty()) return true;
  source.sum_buckets(pending(), extra, workers);

  std::atomic<bool> sorts{false};
  do {
    workers.for_nodes(searches.size(), [&](std::size_t i, const Workers& team) {
      if (searches[i].is_pending() && searches[i].bound(team)) sorts = true;
    });
    if (sorts) {
      nodes[0].columns.clear();
      nodes[0].open_node.known.reset();
      return false;
    }
    if (const auto asking = pending(); !asking.empty())
      source.open_buckets(asking, workers);
  } while (!pending().empty());
  workers.for_nodes(searches.size(), [&](std::size_t i, const Workers& team) {
    searches[i].choose(team);
  });
  return true;
}

}  // namespace cartreg
