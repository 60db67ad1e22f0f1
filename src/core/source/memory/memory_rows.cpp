#include "core/source/memory/memory_rows.h"

#include <utility>

#include "core/search/splitter.h"
#include "core/source/memory/bucket_sums.h"
#include "core/source/memory/open_rows.h"

namespace cartreg {
namespace {

// Whether a node of this size, at this depth, is searched faster by buckets.
bool buckets_pay(const Settings& settings, const Table& table, Index rows,
                 Index depth) {
  if (table.width() == 0) return false;
  if (settings.buckets >= 0) return settings.buckets > 0;
  // A sort is repaid over the levels below it, so with few left it comes later.
  const Index levels_left = std::min<Index>(settings.max_depth - depth, 4);
  if (rows < std::max<Index>(32, 16 * table.classes) << levels_left)
    return false;
  // At the root the buckets are yet to be made.
  if (depth == 0 && rows < 4096) return false;
  return std::all_of(table.columns.begin(), table.columns.end(),
                     [=](const Column& column) {
                       return column.levels <= 4 * std::size_t{rows};
                     });
}

// Applies a split to a node, reading values only where a bucket is divided.
// `packs` are the node's, for the split's column.
Sides bucket_sides(const Buckets& buckets, const Split& split,
                   const NodeRows& rows, const Pack* packs) {
  constexpr std::uint8_t kDivided = 2;
  const BucketedColumn& column = buckets.column(split.column);
  std::array<std::uint8_t, kBuckets> side_of;
  side_of.fill(kDivided);
  for (Index b = 0; b < column.count; ++b) {
    const bool left = split.goes_left(column.spans[b].lowest);
    if (left == split.goes_left(column.spans[b].highest))
      side_of[b] = left ? 1 : 0;
  }
  side_of[kMissingBucket] = split.missing_left ? 1 : 0;

  const Index slot = buckets.slot_of(split.column);
  const Index n = rows.n;
  Sides sides{Buffer<std::uint8_t>(n)};
  std::uint8_t* left = sides.left.data();
  Index count = 0;
  for (Index i = 0; i < n; ++i) {
    std::uint8_t side = side_of[packs[i][slot]];
    if (side == kDivided)
      side = split.goes_left(rows.x(split.column, i)) ? 1 : 0;
    left[i] = side;
    count += side;
  }
  sides.left_count = count;
  return sides;
}

}  // namespace

MemoryRows::MemoryRows(const Sample& sample, const Settings& settings,
                       Rows rows, Index begin, const Buckets* buckets,
                       Packs packs, std::shared_ptr<SortedColumns> sorted)
    : settings_(settings),
      cases_(sample, std::move(rows)),
      begin_(begin),
      buckets_(buckets),
      packs_(std::move(packs)),
      sorted_(std::move(sorted)) {
  if (buckets != nullptr && settings.splitter->orders_rows())
    order_by_response();
}

// Every node then is in that order, since dividing keeps it.
void MemoryRows::order_by_response() {
  const Index n = cases_.all().n;
  Buffer<Keyed> order(n);
  for (Index i = 0; i < n; ++i) order[i] = {cases_.y[i], i};
  sort_by_key(order.data(), Buffer<Keyed>(n).data(), n);
  const auto reorder = [&](auto& items) {
    const auto old = items;
    for (std::size_t i = 0; i < old.size(); ++i) items[i] = old[order[i].id];
  };
  reorder(cases_.row);
  reorder(cases_.y);
  reorder(cases_.w);
  for (Buffer<Pack>& pack : packs_) reorder(pack);
}

OpenNode MemoryRows::root() {
  return {begin_, begin_ + cases_.all().n, 0, {}, kNaN,
          this,   std::move(sorted_)};
}

bool MemoryRows::suits_buckets(const OpenNode& open_node) const {
  return buckets_ != nullptr && !open_node.sorted &&
         buckets_pay(settings_, table(), open_node.size(), open_node.depth);
}

bool MemoryRows::differ(const OpenNode& open_node) const {
  const NodeRows node = rows(open_node);
  for (Index j = 0; j < table().width(); ++j) {
    const double first = node.x(j, 0);
    for (Index i = 1; i < node.n; ++i) {
      const double x = node.x(j, i);
      if (x != first && !(std::isnan(x) && std::isnan(first))) return true;
    }
  }
  return false;
}

void MemoryRows::total(Batch nodes, const Workers& /*workers*/) {
  for (SplitSearch* node : nodes)
    node->totals = totals_of(rows(node->open_node), node->open_node.value);
}

void MemoryRows::sum_buckets(Batch nodes, Extra extra, const Workers& workers) {
  for (SplitSearch* node : nodes) {
    node->columns.resize(table().width());
    workers.for_each(packs_.size(), [&](std::size_t k) {
      workers.monitor().check();
      const auto pack = static_cast<Index>(k);
      sum_pack(rows(node->open_node), node->totals, extra, *buckets_, pack,
               packs(node->open_node, pack), node->columns);
    });
  }
}

void MemoryRows::open_buckets(Batch nodes, const Workers& workers) {
  for (SplitSearch* node : nodes) {
    const NodeRows all = rows(node->open_node);
    workers.for_each(node->columns.size(), [&](std::size_t k) {
      const auto j = static_cast<Index>(k);
      Histogram& column = node->columns[j];
      if (column.open.empty() || !column.rows.empty()) return;
      open_column(all, node->totals, j,
                  packs(node->open_node, buckets_->pack_of(j)),
                  buckets_->slot_of(j), column);
    });
  }
}

void MemoryRows::sum_losses(Batch nodes, const LossFunction& loss,
                            const Workers& /*workers*/) {
  for (SplitSearch* split_search : nodes) {
    const NodeRows all = rows(split_search->open_node);
    Node& node = split_search->node;
    node.loss = 0;
    for (Index i = 0; i < all.n; ++i)
      node.loss += all.weight(i) * loss.row_loss(all.y[i], node.value);
  }
}

void MemoryRows::divide(Batch nodes, const Workers& workers) {
  for (const SplitSearch* node : nodes) {
    const OpenNode& open_node = node->open_node;
    const Split& split = node->choice->split;
    const Sides sides =
        open_node.sorted
            ? open_node.sorted->sides(*node->choice, open_node.begin,
                                      open_node.size())
            : bucket_sides(*buckets_, split, rows(open_node),
                           packs(open_node, buckets_->pack_of(split.column)));

    // The columns need not follow the rows into two leaves.
    const bool goes_on = settings_.may_split(
        std::max(sides.left_count, open_node.size() - sides.left_count),
        open_node.depth + 1);
    const Workers team =
        workers.for_values(std::size_t{open_node.size()} * table().width());
    if (goes_on && open_node.sorted)
      open_node.sorted->partition(open_node.begin, sides, team);
    const std::size_t count = goes_on && !open_node.sorted ? packs_.size() : 0;
    const Index first = open_node.begin - begin_;
    team.for_each(count + 3, [&](std::size_t k) {
      if (k < count) {
        sides.partition(packs_[k].data() + first);
      } else if (k == count) {
        sides.partition(cases_.y.data() + first);
      } else if (k == count + 1) {
        sides.partition(cases_.row.data() + first);
      } else if (!cases_.w.empty()) {
        sides.partition(cases_.w.data() + first);
      }
    });
  }
}

MemoryStore::MemoryStore(const Sample& sample, const Settings& settings,
                         const Workers& workers)
    : sample_(sample), settings_(settings) {
  const auto n = static_cast<Index>(sample.rows().size());
  const Workers team =
      workers.for_values(std::size_t{n} * sample.table().width());
  if (buckets_pay(settings, sample.table(), n, 0)) {
    const Index most = settings.buckets > 0
                           ? std::min<Index>(settings.buckets, kMissingBucket)
                           : kMissingBucket;
    buckets_.emplace(sample, most, packs_, team);
  } else {
    sorted_ = std::make_shared<SortedColumns>(
        NodeRows{&sample.table(), sample.rows().data(), nullptr, nullptr, n}, 0,
        team);
  }
}

bool MemoryStore::has_missing(Index column) const {
  if (buckets_) return buckets_->column(column).has_missing;
  const Run run =
      sorted_->column(column, 0, static_cast<Index>(sample_.rows().size()));
  return (run.last - 1)->rank == SortedColumns::kMissingRank;
}

std::unique_ptr<RowSource> MemoryStore::source(const Rows& rows, bool last,
                                               const Workers& /*workers*/) {
  const bool reuse = last && &rows == &sample_.rows();
  if (buckets_) {
    return std::make_unique<MemoryRows>(
        sample_, settings_, rows, 0, &*buckets_,
        reuse ? std::move(packs_) : subset_packs(packs_, sample_.rows(), rows));
  }
  return std::make_unique<MemoryRows>(
      sample_, settings_, rows, 0, nullptr, Packs(),
      reuse ? std::move(sorted_)
            : std::make_shared<SortedColumns>(*sorted_, sample_.rows(), rows));
}

}  // namespace cartreg
