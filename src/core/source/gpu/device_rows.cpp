#include "core/source/gpu/device_rows.h"

#include <utility>

#include "core/loss/loss_function.h"

namespace cartreg::gpu {
namespace {

// A smaller node has too few rows for each cell that must be read back.
constexpr Index kLeastRows = 4096;

Index least_rows(const Table& table) {
  Index least = kLeastRows;
  for (const Column& column : table.columns)
    least = std::max(least, column.levels);
  return least;
}

}  // namespace

DeviceRows::DeviceRows(const DeviceTable& table, const Settings& settings,
                       const Rows& rows)
    : sample_(table.sample),
      settings_(settings),
      least_rows_(settings.buckets > 0 ? 0 : least_rows(sample_.table())),
      rows_(table, rows),
      histograms_(rows_),
      opener_(rows_, histograms_, settings.buckets > 0) {}

// The kernels know no loss, so the responses come back, in stretches
// that may span many nodes.
void DeviceRows::sum_losses(Batch nodes, const LossFunction& loss,
                            const Workers& workers) {
  const std::vector<Tile> tiles =
      rows_.tiles_of(open_nodes_of(nodes.begin(), nodes.end()));
  for (SplitSearch* node : nodes) node->node.loss = 0;
  for (auto first = tiles.begin(), last = first; first != tiles.end();
       first = last) {
    workers.monitor().check();
    Index end = first->first;
    for (; last != tiles.end() && last->first >= end &&
           last->first - end < 4 * kTileRows &&
           (end - first->first) * sizeof(double) < kScratchBytes;
         ++last) {
      end = last->first + last->n;
    }
    const Buffer<double> y = rows_.y.read(first->first, end - first->first);
    const Buffer<double> w =
        rows_.w.read(first->first, y.size() * rows_.weighted);
    std::vector<double> losses(last - first);
    workers.for_values(y.size()).for_each(losses.size(), [&](std::size_t t) {
      const Tile& tile = first[static_cast<std::ptrdiff_t>(t)];
      const double value = nodes[tile.job].node.value;
      double sum = 0;
      for (Index i = tile.first - first->first, k = 0; k < tile.n; ++i, ++k)
        sum += (w.empty() ? 1 : w[i]) * loss.row_loss(y[i], value);
      losses[t] = sum;
    });
    for (auto tile = first; tile != last; ++tile)
      nodes[tile->job].node.loss += losses[tile - first];
  }
}

bool DeviceRows::differ(const OpenNode& open_node) const {
  return MemoryRows(sample_, settings_,
                    rows_.fetch(rows_.start(open_node), open_node.size()),
                    open_node.begin)
      .differ(open_node);
}

void DeviceRows::select_left(const Split& split, Selection& selection) const {
  std::vector<Index>& routes = selection.routes;
  selection.tests.push_back(
      {split.threshold, split.column,
       split.levels.empty() ? kNone : static_cast<Index>(routes.size()),
       split.missing_left ? 1U : 0U, 1});
  if (split.levels.empty()) return;
  for (Index code = 1; code < rows_.table.cells(split.column); ++code)
    routes.push_back(split.goes_left(code) ? kWhole : kNone);
  routes.push_back(split.missing_left ? kWhole : kNone);
}

void DeviceRows::divide(Batch nodes, const Workers& workers) {
  workers.monitor().check();
  const Index outside = 2 * rows_.n;
  std::vector<std::pair<OpenNode*, Index>>
      leaving;  // each with its first place
  Index gone = 0;
  const auto place = [&](OpenNode& child) {
    // One that will not be searched needs only its totals, and may as well
    // stay.
    if (child.size() >= least_rows_ ||
        !settings_.may_split(child.size(), child.depth))
      return rows_.start(child);
    leaving.emplace_back(&child, gone);
    return outside + std::exchange(gone, gone + child.size());
  };
  Selection selection;
  std::vector<Index> expected;
  std::vector<Places> places;
  for (SplitSearch* node : nodes) {
    select_left(node->choice->split, selection);
    expected.push_back(node->choice->left_rows);
    places.push_back({place(node->children[0]), place(node->children[1])});
  }
  rows_.aim(open_nodes_of(nodes.begin(), nodes.end()), selection);
  rows_.pick(expected, places, "move_rows", outside);

  const Rows rows = rows_.fetch(outside, gone);
  const std::size_t before = in_memory_.size();
  in_memory_.resize(before + leaving.size());
  workers.for_values(gone).for_each(leaving.size(), [&](std::size_t k) {
    OpenNode& child = *leaving[k].first;
    const Index* first = rows.data() + leaving[k].second;
    in_memory_[before + k] = std::make_unique<MemoryRows>(
        sample_, settings_, Rows(first, first + child.size()), child.begin);
    child.memory = in_memory_[before + k].get();
  });
}

}  // namespace cartreg::gpu
