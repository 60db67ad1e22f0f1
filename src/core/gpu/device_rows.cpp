#include "core/gpu/device_rows.h"

#include <algorithm>
#include <utility>

#include "core/gpu/bucket_cells.h"
#include "core/loss/criterion.h"

namespace cartreg::gpu {
namespace {

// A smaller node has too few rows for each cell that must be read back.
constexpr Index kLeastRows = 4096;

// A batch that needs more scratch space than this is taken in parts.
constexpr std::size_t kScratchBytes = std::size_t{64} << 20;

// Leaves a card's processors room for more than one work-group each.
constexpr std::size_t kMostLocalBytes = 45 << 10;

}  // namespace

DeviceRows::DeviceRows(const DeviceTable& table, const Settings& settings,
                       const Rows& rows)
    : table_(table),
      settings_(settings),
      n_(static_cast<Index>(rows.size())),
      weighted_(table.sample.weighted() ? 1 : 0),
      least_rows_(kLeastRows),
      order_(table.device, 3 * rows.size()),
      y_(table.device, 2 * rows.size()),
      w_(table.device, 2 * rows.size() * weighted_),
      tiles_(table.device),
      extents_(table.device),
      centres_(table.device),
      spreads_(table.device),
      bands_(table.device),
      quanta_(table.device),
      sums_(table.device),
      tests_(table.device),
      flags_(table.device),
      marks_(table.device),
      counts_(table.device),
      places_(table.device),
      found_(table.device) {
  for (const Column& column : table.sample.table().columns)
    least_rows_ = std::max(least_rows_, column.levels);
  if (settings.buckets > 0) least_rows_ = 0;
  order_.write(0, n_, rows.data());
  table.device.run("gather", tiles_in(n_), {order_, n_, table.y, y_});
  if (weighted_ != 0)
    table.device.run("gather", tiles_in(n_), {order_, n_, table.w, w_});
}

void DeviceRows::add_tiles(const Bud& bud, Index job,
                           std::vector<Tile>& tiles) const {
  for (Index done = 0; done < bud.size(); done += kTileRows) {
    tiles.push_back(
        {job, start(bud) + done, std::min(kTileRows, bud.size() - done)});
  }
}

std::vector<Tile> DeviceRows::send_tiles(Inquiry* const* nodes,
                                         std::size_t count) {
  std::vector<Tile> tiles;
  for (Index k = 0; k < count; ++k) add_tiles(nodes[k]->bud, k, tiles);
  tiles_.assign(tiles);
  return tiles;
}

void DeviceRows::total(Batch nodes, const Workers& workers) {
  workers.monitor().check();
  opened_.clear();
  extent_of_.clear();
  const std::vector<Tile> tiles = send_tiles(nodes.begin(), nodes.size());
  extents_.reserve(tiles.size());
  table_.device.run("measure_extents", tiles.size(),
                    {tiles_, y_, w_, weighted_, extents_});
  const Buffer<Extent> extents = extents_.read(0, tiles.size());
  std::vector<double> centres;
  const Extent* extent = extents.data();
  for (Inquiry* node : nodes) {
    Extent all{0, 0, kInfinity, -kInfinity, kInfinity, kInfinity};
    for (Index k = tiles_in(node->bud.size()); k > 0; --k, ++extent) {
      all = {all.weight + extent->weight,
             all.sum + extent->sum,
             std::min(all.lowest, extent->lowest),
             std::max(all.highest, extent->highest),
             std::min(all.lightest, extent->lightest),
             std::min(all.faintest, extent->faintest)};
    }
    if (!(all.lightest > 0 && all.weight >= all.lightest &&
          all.weight <= 2.0 * node->bud.size() && all.lowest <= all.highest)) {
      table_.device.distrust();
    }
    centres.push_back(
        std::clamp(all.sum / all.weight, all.lowest, all.highest));
    node->totals = {node->bud.size(), all.weight, all.lowest, all.highest,
                    centres.back()};
    extent_of_[node] = all;
  }

  centres_.assign(centres);
  spreads_.reserve(tiles.size());
  table_.device.run("measure_spreads", tiles.size(),
                    {tiles_, y_, w_, weighted_, centres_, spreads_});
  const Buffer<Spread> spreads = spreads_.read(0, tiles.size());
  const Spread* spread = spreads.data();
  for (Inquiry* node : nodes) {
    long double sum = 0;
    for (Index k = tiles_in(node->bud.size()); k > 0; --k, ++spread) {
      sum += spread->sum;
      node->totals.squares += spread->squares;
      node->totals.absolute += spread->absolute;
    }
    node->totals.sum = static_cast<double>(sum);
  }
}

void DeviceRows::sum_buckets(Batch nodes, Extra extra, const Workers& workers) {
  CellFormat format(weighted_ != 0, extra);
  std::vector<Quanta> quanta;
  for (const Inquiry* node : nodes)
    quanta.push_back(format.admit(node->totals, extent_of_.at(node)));
  // A driver may keep a little local memory for itself.
  const std::size_t local_bytes =
      std::min(kMostLocalBytes, table_.device.local_memory() / 16 * 15);
  const std::vector<Band> bands = format.bands(table_.first_cell, local_bytes);
  bands_.assign(bands);

  const Index cells = table_.first_cell.back();
  const std::size_t node_words = std::size_t{cells} * format.words();
  const std::size_t most = kScratchBytes / sizeof(Index) / (node_words + 1) + 1;
  for (std::size_t first = 0; first < nodes.size(); first += most) {
    workers.monitor().check();
    const std::size_t count = std::min(most, nodes.size() - first);
    const std::size_t tiles = send_tiles(nodes.begin() + first, count).size();
    quanta_.reserve(count);
    quanta_.write(0, count, &quanta[first]);
    sums_.zeros(count * node_words);
    table_.run("sum_cells", tiles * bands.size(), tiles_, order_, y_, w_,
               weighted_, bands_, static_cast<Index>(bands.size()), quanta_,
               format.limbs(), format.responses_at(), format.words(), cells,
               Argument::local(local_bytes), sums_);
    const Buffer<Index> sums = sums_.read(0, count * node_words);

    workers.for_values(sums.size()).for_each(count, [&](std::size_t k) {
      Inquiry& node = nodes[first + k];
      node.columns.resize(table().width());
      for (Index j = 0; j < table().width(); ++j) {
        const Index* own = &sums[k * node_words + std::size_t{format.words()} *
                                                      table_.first_cell[j]];
        node.columns[j].spans = table_.columns[j].spans.data();
        if (format.read(own, table_.cells(j), quanta[first + k],
                        node.columns[j]) != node.bud.size()) {
          table_.device.distrust();
        }
      }
    });
  }
}

void DeviceRows::mark(const std::vector<Tile>& tiles,
                      const std::vector<Test>& tests,
                      const std::vector<std::uint8_t>& flags,
                      const std::vector<Index>& expected,
                      std::vector<Places> places) {
  tests_.assign(tests);
  flags_.assign(flags);
  marks_.reserve(tiles.size() * 2 * kTileWords);
  counts_.reserve(tiles.size());
  table_.run("mark_rows", tiles.size(), tiles_, order_, tests_, flags_, marks_,
             counts_);
  const Buffer<Index> counts = counts_.read(0, tiles.size());
  std::vector<Places> by_tile;
  by_tile.reserve(tiles.size());
  std::vector<Index> marked(expected.size());
  for (std::size_t t = 0; t < tiles.size(); ++t) {
    Places& next = places[tiles[t].job];
    by_tile.push_back(next);
    next.marked += counts[t];
    next.unmarked += tiles[t].n - counts[t];
    marked[tiles[t].job] += counts[t];
  }
  if (marked != expected) table_.device.distrust();
  places_.assign(by_tile);
}

void DeviceRows::open_buckets(Batch nodes, const Workers& workers) {
  std::vector<Opening> openings;
  std::size_t bytes = 0;
  for (Inquiry* node : nodes) {
    for (Index j = 0; j < node->columns.size(); ++j) {
      Histogram& column = node->columns[j];
      if (column.open.empty()) continue;
      openings.push_back({&node->bud, j, &column});
      bytes += 3 * sizeof(double) * column.open_rows +
               2 * sizeof(Index) * kTileWords * tiles_in(node->bud.size());
      if (bytes < kScratchBytes) continue;
      collect(std::exchange(openings, {}), workers);
      bytes = 0;
    }
  }
  if (!openings.empty()) collect(openings, workers);
}

void DeviceRows::collect(const std::vector<Opening>& openings,
                         const Workers& workers) {
  workers.monitor().check();
  std::vector<Tile> tiles;
  std::vector<Test> tests;
  std::vector<std::uint8_t> flags(openings.size() * kBuckets);
  std::vector<Index> expected;
  std::vector<Places> places;
  Index total = 0;
  for (Index k = 0; k < openings.size(); ++k) {
    const Histogram& column = *openings[k].histogram;
    add_tiles(*openings[k].bud, k, tiles);
    tests.push_back({kNaN, openings[k].column, k * kBuckets, 0});
    for (const Index i : column.open)
      flags[k * kBuckets + column.bins[i].bucket] = 1;
    expected.push_back(column.open_rows);
    places.push_back({total, 0});
    total += column.open_rows;
  }
  tiles_.assign(tiles);
  mark(tiles, tests, flags, expected, places);

  const std::size_t size = std::size_t{total} * (2 + weighted_);
  found_.reserve(size);
  table_.run("collect_rows", tiles.size(), tiles_, order_, y_, w_, weighted_,
             tests_, marks_, places_, total, found_);
  const double* found = opened_.emplace_back(found_.read(0, size)).data();
  workers.for_values(total).for_each(openings.size(), [&](std::size_t k) {
    Histogram& column = *openings[k].histogram;
    const double* x = found + places[k].marked;
    column.rows.resize(column.open_rows);
    for (Index i = 0; i < column.open_rows; ++i) column.rows[i] = {x[i], i};
    column.y = x + total;
    column.w = weighted_ != 0 ? column.y + total : nullptr;
  });
}

// Only the criterion knows its loss, so the responses come back, in stretches
// that may span many nodes.
void DeviceRows::sum_losses(Batch nodes, const Criterion& criterion,
                            const Workers& workers) {
  std::vector<Tile> tiles;
  for (Index k = 0; k < nodes.size(); ++k) {
    add_tiles(nodes[k].bud, k, tiles);
    nodes[k].node.loss = 0;
  }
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
    const Buffer<double> y = y_.read(first->first, end - first->first);
    const Buffer<double> w = w_.read(first->first, y.size() * weighted_);
    std::vector<double> losses(last - first);
    workers.for_values(y.size()).for_each(losses.size(), [&](std::size_t t) {
      const Tile& tile = first[static_cast<std::ptrdiff_t>(t)];
      const double value = nodes[tile.job].node.value;
      double loss = 0;
      for (Index i = tile.first - first->first, k = 0; k < tile.n; ++i, ++k)
        loss += (w.empty() ? 1 : w[i]) * criterion.row_loss(y[i], value);
      losses[t] = loss;
    });
    for (auto tile = first; tile != last; ++tile)
      nodes[tile->job].node.loss += losses[tile - first];
  }
}

Rows DeviceRows::fetch_rows(Index first, Index count) const {
  Rows rows = order_.read(first, count);
  if (std::any_of(rows.begin(), rows.end(),
                  [&](Index row) { return row >= table_.rows; })) {
    table_.device.distrust();
  }
  return rows;
}

bool DeviceRows::differ(const Bud& bud) const {
  return MemoryRows(table_.sample, settings_,
                    fetch_rows(start(bud), bud.size()), bud.begin)
      .differ(bud);
}

// One that will not be searched needs only its totals, and may as well stay.
bool DeviceRows::leaves_device(const Bud& child) const {
  return child.size() < least_rows_ &&
         settings_.may_split(child.size(), child.depth);
}

void DeviceRows::divide(Batch nodes, const Workers& workers) {
  workers.monitor().check();
  const Index kept = 2 * n_;
  std::vector<std::pair<Bud*, Index>> leaving;  // each with its first place
  Index left = 0;
  const auto place = [&](Bud& child) {
    if (!leaves_device(child)) return start(child);
    leaving.emplace_back(&child, left);
    return kept + std::exchange(left, left + child.size());
  };
  std::vector<Test> tests;
  std::vector<std::uint8_t> flags;
  std::vector<Index> expected;
  std::vector<Places> places;
  for (Inquiry* node : nodes) {
    const Split& split = node->choice->split;
    tests.push_back(
        {split.threshold, split.column,
         split.levels.empty() ? kNone : static_cast<Index>(flags.size()),
         split.missing_left ? 1U : 0U});
    if (!split.levels.empty()) {
      for (Index code = 1; code < table_.cells(split.column); ++code)
        flags.push_back(split.goes_left(code) ? 1 : 0);
      flags.push_back(split.missing_left ? 1 : 0);
    }
    expected.push_back(node->choice->left_rows);
    places.push_back({place(node->children[0]), place(node->children[1])});
  }
  const std::vector<Tile> tiles = send_tiles(nodes.begin(), nodes.size());
  mark(tiles, tests, flags, expected, std::move(places));
  table_.device.run("move_rows", tiles.size(),
                    {tiles_, order_, y_, w_, weighted_, marks_, places_, kept});

  const Rows rows = fetch_rows(kept, left);
  const std::size_t before = in_memory_.size();
  in_memory_.resize(before + leaving.size());
  workers.for_values(left).for_each(leaving.size(), [&](std::size_t k) {
    Bud& child = *leaving[k].first;
    const Index* first = rows.data() + leaving[k].second;
    in_memory_[before + k] = std::make_unique<MemoryRows>(
        table_.sample, settings_, Rows(first, first + child.size()),
        child.begin);
    child.memory = in_memory_[before + k].get();
  });
}

}  // namespace cartreg::gpu
