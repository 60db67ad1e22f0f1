#include "core/search/splitter.h"

#include <type_traits>
#include <utility>

#include "core/loss/with_loss.h"
#include "core/search/bucket_search.h"

namespace cartreg {
namespace {

// Refining more than this share of a node's values costs more than sorting them
// once for the whole subtree.
constexpr double kMostRefined = 0.3;

}  // namespace

bool suits_buckets(const Settings& settings, const Table& table, Index rows,
                   Index depth) {
  if (settings.criterion != Criterion::kSquared || settings.linear ||
      table.width() == 0) {
    return false;
  }
  if (settings.buckets >= 0) return settings.buckets > 0;
  // A sort is repaid over the levels below it, so with few left it comes later.
  const Index levels_left = std::min<Index>(settings.max_depth - depth, 4);
  if (rows < Index{64} << levels_left) return false;
  // At the root the buckets are yet to be made.
  if (depth == 0 && rows < 4096) return false;
  return std::all_of(table.columns.begin(), table.columns.end(),
                     [=](const Column& column) {
                       return column.levels <= 4 * std::size_t{rows};
                     });
}

Splitter::Splitter(const Sample& sample, const Settings& settings, Rows rows,
                   const Buckets* buckets, Packs packs)
    : settings_(settings),
      cases_(sample, std::move(rows)),
      buckets_(buckets),
      packs_(std::move(packs)) {}

template <class Loss>
std::optional<Choice> Splitter::search(const NodeContext<Loss>& node, Bud& bud,
                                       const Workers& workers) const {
  constexpr bool kWeighted = std::is_same_v<Loss, SquaredError<true>>;
  if constexpr (std::is_same_v<Loss, SquaredError<kWeighted>>) {
    if (!bud.sorted &&
        suits_buckets(settings_, *cases_.table, bud.size(), bud.depth)) {
      BucketSearch<kWeighted> bounded(node, *buckets_, packs_, bud.begin,
                                      workers);
      if (settings_.buckets > 0 || bud.depth + 1 == settings_.max_depth ||
          bounded.share_to_refine() <= kMostRefined) {
        return bounded.refine(workers);
      }
    }
  }
  if (!bud.sorted) {
    bud.sorted = std::make_shared<SortedColumns>(node.rows, bud.begin, workers);
  }
  return search_sorted(node, *bud.sorted, bud.begin, workers);
}

Examined Splitter::examine(Bud& bud, const Workers& workers) const {
  const NodeRows rows = cases_.range(bud.begin, bud.end);
  const std::size_t values = std::size_t{rows.n} * width();
  if (values > 1000) workers.monitor().check();
  return with_loss(settings_, rows.w != nullptr, [&](auto tag) {
    using Loss = typename decltype(tag)::Type;
    const Loss loss(rows, bud.bounds);
    Examined result;
    result.node.depth = bud.depth;
    result.node.n = rows.n;
    result.node.weight = loss.summary.weight;
    result.node.value = loss.summary.value;
    result.node.loss = loss.summary.loss;
    result.node.slack = loss.summary.gain_slack;
    if (loss.summary.varies && settings_.may_split(rows.n, bud.depth)) {
      result.choice = search(NodeContext<Loss>{loss, rows, settings_,
                                               bud.bounds, workers.monitor()},
                             bud, workers.for_values(values));
    }
    return result;
  });
}

Sides Splitter::sides(const Bud& bud, const Split& split) const {
  const NodeRows rows = cases_.range(bud.begin, bud.end);
  if (!bud.sorted) {
    return buckets_->sides(
        split, rows,
        packs_[buckets_->pack_of(split.column)].data() + bud.begin);
  }
  return bud.sorted->sides(split, rows, bud.begin);
}

std::array<Bud, 2> Splitter::divide(const Bud& bud, const Choice& choice,
                                    const Workers& workers) {
  const Split& split = choice.split;
  const Sides sides = this->sides(bud, split);
  const Index middle = bud.begin + sides.left_count;
  Bud left{bud.begin, middle, bud.depth + 1, bud.bounds, bud.sorted};
  Bud right{middle, bud.end, bud.depth + 1, bud.bounds, bud.sorted};

  const int direction = cases_.table->columns[split.column].direction;
  if (direction != 0 && split.threshold < kInfinity) {
    const double between = bud.bounds.clip(choice.middle);
    (direction > 0 ? left : right).bounds.upper = between;
    (direction > 0 ? right : left).bounds.lower = between;
  }

  // The columns need not follow the rows into two leaves.
  const bool goes_on =
      settings_.may_split(std::max(left.size(), right.size()), left.depth);
  const Workers team = workers.for_values(std::size_t{bud.size()} * width());
  if (goes_on && bud.sorted) bud.sorted->partition(bud.begin, sides, team);
  const std::size_t packs = goes_on && !bud.sorted ? packs_.size() : 0;
  team.for_each(packs + 3, [&](std::size_t k) {
    if (k < packs) {
      sides.partition(packs_[k].data() + bud.begin);
    } else if (k == packs) {
      sides.partition(cases_.y.data() + bud.begin);
    } else if (k == packs + 1) {
      sides.partition(cases_.row.data() + bud.begin);
    } else if (!cases_.w.empty()) {
      sides.partition(cases_.w.data() + bud.begin);
    }
  });
  return {std::move(left), std::move(right)};
}

}  // namespace cartreg
