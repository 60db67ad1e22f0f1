#include "core/source/memory/memory_rows.h"

#include <cstring>
#include <utility>

#include "core/search/splitter.h"
#include "core/source/memory/move_rows.h"
#include "core/source/memory/opener.h"
#include "core/source/memory/sum_rows.h"

namespace cartreg {
namespace {

// Whether a node of this size, at this depth, is searched faster by buckets.
bool buckets_pay(const Settings& settings, const Table& table, Index rows,
                 Index depth) {
  if (table.width() == 0) return false;
  if (settings.buckets >= 0) return settings.buckets > 0;
  // A sort is repaid over the levels below it, so with few left it comes later.
  const Index levels_left = std::min<Index>(settings.max_depth - depth, 4);
  if (rows < std::max<Index>(64, 16 * table.classes) << levels_left)
    return false;
  // At the root the buckets are yet to be made.
  if (depth == 0 && rows < 4096) return false;
  return std::all_of(table.columns.begin(), table.columns.end(),
                     [=](const Column& column) {
                       return column.levels <= 4 * std::size_t{rows};
                     });
}

// A smaller node is summed sooner than it reaches a device.
constexpr Index kFewestAccelerated = 4096;

}  // namespace

// A node's sums, as far as they have been found, by it or by its parent.
struct KnownSums {
  std::optional<Totals> totals;
  std::optional<BucketSums> sums;
  std::optional<Opener> opener;
};

MemoryRows::MemoryRows(const Sample& sample, const Settings& settings,
                       Rows rows, const Buckets* buckets, Packs packs,
                       std::shared_ptr<SortedColumns> sorted,
                       Accelerator* accelerator, const Workers* workers)
    : settings_(settings),
      cases_(sample, std::move(rows), workers),

      buckets_(buckets),
      packs_(std::move(packs)),
      sorted_(std::move(sorted)),
      accelerator_(accelerator) {
  if (buckets != nullptr && settings.splitter->orders_rows())
    order_by_response(*workers);
}

// Every node then is in that order, since dividing keeps it.
void MemoryRows::order_by_response(const Workers& workers) {
  const Index n = cases_.all().n;
  Buffer<Keyed> order(n);
  for (Index i = 0; i < n; ++i) order[i] = {cases_.y[i], i};
  sort_by_key(order.data(), Buffer<Keyed>(n).data(), n);
  const auto reorder = [&](auto& items) {
    std::remove_reference_t<decltype(items)> ordered(items.size());
    workers.for_blocks(items.size(), 1 << 16, [&](Index first, Index count) {
      for (Index i = first; i < first + count; ++i)
        ordered[i] = items[order[i].id];
    });
    items.swap(ordered);
  };
  reorder(cases_.row);
  reorder(cases_.y);
  reorder(cases_.w);
  for (Buffer<Pack>& pack : packs_) reorder(pack);
}

OpenNode MemoryRows::root() {
  return {0, cases_.all().n, 0, {}, kNaN, this, std::move(sorted_)};
}

bool MemoryRows::suits_buckets(const OpenNode& open_node) const {
  return buckets_ != nullptr && !open_node.sorted &&
         (is_accelerated(open_node) ||
          buckets_pay(settings_, table(), open_node.size(), open_node.depth));
}

bool MemoryRows::is_accelerated(const OpenNode& open_node) const {
  return accelerator_ != nullptr && settings_.buckets != 0 &&
         (open_node.depth == 0 || open_node.size() >= kFewestAccelerated ||
          settings_.buckets > 0);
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

void MemoryRows::total(Batch nodes, const Workers& workers) {
  for (SplitSearch* node : nodes) {
    const OpenNode& open_node = node->open_node;
    node->totals = open_node.known && open_node.known->totals
                       ? *open_node.known->totals
                       : totals_of(rows(open_node), open_node.value, &workers);
  }
}

BucketSums MemoryRows::sum(const OpenNode& open_node, const FixedPoint& scale,
                           const Workers& workers) const {
  BucketSums sums(scale, table().width());
  const BucketedRows node = bucketed(open_node);
  if (is_accelerated(open_node)) {
    accelerator_->add(node.rows, sums, workers);
  } else {
    sum_packs(node, sums, workers);
  }
  workers.for_each(buckets_->unbucketed().size(), [&](std::size_t k) {
    sum_finer(node, buckets_->unbucketed()[k], sums);
  });
  return sums;
}

void MemoryRows::sum_buckets(Batch nodes, Extra extra, const Workers& workers) {
  for (SplitSearch* node : nodes) {
    OpenNode& open_node = node->open_node;
    if (!grains_) grains_ = grains_of(cases_.all(), extra);
    if (!open_node.known) open_node.known = std::make_shared<KnownSums>();
    KnownSums& known = *open_node.known;
    if (!known.sums)
      known.sums = sum(open_node, {node->totals, extra, *grains_}, workers);
    known.opener.emplace(bucketed(open_node), *known.sums, node->totals,
                         node->columns, workers);
  }
}

void MemoryRows::open_buckets(Batch nodes, const Workers& workers) {
  for (const SplitSearch* node : nodes)
    node->open_node.known->opener->open(workers);
}

void MemoryRows::sum_losses(Batch nodes, const LossFunction& loss,
                            const Workers& /*workers*/) {
  for (SplitSearch* split_search : nodes) {
    const NodeRows all = rows(split_search->open_node);
    Node& node = split_search->node;
    // A row's loss may cost a logarithm, and counts have few values.
    std::array<std::pair<double, double>, 64> known;
    known.fill({kNaN, 0});
    double sum = 0;
    for (Index i = 0; i < all.n; ++i) {
      std::uint64_t bits = 0;
      std::memcpy(&bits, all.y + i, sizeof bits);
      auto& [y, row_loss] = known[(bits >> 49) % known.size()];
      if (y != all.y[i]) {
        y = all.y[i];
        row_loss = loss.row_loss(y, node.value);
      }
      sum += all.weight(i) * row_loss;
    }
    node.loss = sum;
  }
}

void MemoryRows::divide(Batch nodes, const Workers& workers) {
  for (SplitSearch* node : nodes) {
    const OpenNode& open_node = node->open_node;
    const Index left = node->choice->left_rows;
    // The columns need not follow the rows into two leaves.
    const bool goes_on = settings_.may_split(
        std::max(left, open_node.size() - left), open_node.depth + 1);
    const Workers team =
        workers.for_values(std::size_t{open_node.size()} * table().width());
    if (open_node.sorted) {
      divide_sorted(*node, goes_on, team);
    } else {
      move_rows(bucketed(open_node), node->choice->split, cases_,
                goes_on ? &packs_ : nullptr, team);
      if (is_accelerated(open_node))
        workers.monitor().count_split(0, open_node.size());
      if (goes_on && open_node.known) pass_on_sums(*node, team);
    }
    if (open_node.known) {
      open_node.known->opener.reset();
      open_node.known->sums.reset();
    }
  }
}

void MemoryRows::divide_sorted(const SplitSearch& node, bool goes_on,
                               const Workers& workers) {
  const OpenNode& open_node = node.open_node;
  const Sides sides =
      open_node.sorted->sides(*node.choice, open_node.begin, open_node.size());
  if (goes_on) open_node.sorted->partition(open_node.begin, sides, workers);
  const Index first = open_node.begin;
  sides.partition(cases_.y.data() + first);
  sides.partition(cases_.row.data() + first);
  if (!cases_.w.empty()) sides.partition(cases_.w.data() + first);
}

// Sums the smaller child, and leaves the rest of the node's sums to the larger.
void MemoryRows::pass_on_sums(SplitSearch& node, const Workers& workers) const {
  KnownSums& known = *node.open_node.known;
  const bool left_is_larger = node.children[0].size() > node.children[1].size();
  OpenNode& larger = node.children[left_is_larger ? 0 : 1];
  OpenNode& smaller = node.children[left_is_larger ? 1 : 0];
  if (!known.sums || !suits_buckets(larger)) return;
  BucketSums& sums = *known.sums;
  const auto is_suited = [&](OpenNode& child) {
    child.known = std::make_shared<KnownSums>();
    const Totals& totals = child.known->totals.emplace(
        totals_of(rows(child), child.value, &workers));
    return totals.lowest < totals.highest && sums.scale.suits(totals);
  };
  if (!is_suited(larger)) return;

  const Workers team =
      workers.for_values(std::size_t{smaller.size()} * table().width());
  BucketSums taken = sum(smaller, sums.scale, team);
  std::vector<Index> sliced;
  for (Index j = 0; j < table().width(); ++j) {
    if (known.opener->used_finer(j)) sliced.push_back(j);
  }
  team.for_each(sliced.size(), [&](std::size_t k) {
    sum_finer(bucketed(smaller), sliced[k], taken);
  });
  sums.subtract(taken);
  if (suits_buckets(smaller) && is_suited(smaller))
    smaller.known->sums = std::move(taken);
  larger.known->sums = std::move(sums);
}

MemoryStore::MemoryStore(const Sample& sample, const Settings& settings,
                         const Workers& workers,
                         std::unique_ptr<Accelerator> accelerator)
    : sample_(sample),
      settings_(settings),
      accelerator_(std::move(accelerator)) {
  const auto n = static_cast<Index>(sample.rows().size());
  const Workers team =
      workers.for_values(std::size_t{n} * sample.table().width());
  if (accelerator_ ? sample.table().width() > 0
                   : buckets_pay(settings, sample.table(), n, 0)) {
    const Index most = settings.buckets > 0
                           ? std::min<Index>(settings.buckets, kMissingBucket)
                           : kMissingBucket;
    buckets_.emplace(sample, most, packs_, team);
    if (accelerator_) accelerator_->load(sample, *buckets_, packs_, team);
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
                                               const Workers& workers) {
  const bool reuse = last && &rows == &sample_.rows();
  if (buckets_) {
    return std::make_unique<MemoryRows>(
        sample_, settings_, rows, &*buckets_,
        reuse ? std::move(packs_) : subset_packs(packs_, sample_.rows(), rows),
        nullptr, accelerator_.get(), &workers);
  }
  return std::make_unique<MemoryRows>(
      sample_, settings_, rows, nullptr, Packs(),
      reuse ? std::move(sorted_)
            : std::make_shared<SortedColumns>(*sorted_, sample_.rows(), rows));
}

}  // namespace cartreg
