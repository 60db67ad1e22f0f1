#include "core/source/gpu/tiled_rows.h"

namespace cartreg::gpu {

TiledRows::TiledRows(const DeviceTable& source, const Rows& rows)
    : table(source),
      n(static_cast<Index>(rows.size())),
      weighted(source.sample.weighted() ? 1 : 0) {
  order_.write(0, n, rows.data());
  table.device.run("gather", tiles_in(n), {order_, n, table.y, y});
  if (weighted != 0)
    table.device.run("gather", tiles_in(n), {order_, n, table.w, w});
}

std::vector<Tile> TiledRows::tiles_of(
    const std::vector<const OpenNode*>& jobs) const {
  std::vector<Tile> all;
  for (Index job = 0; job < jobs.size(); ++job) {
    const OpenNode& open_node = *jobs[job];
    for (Index done = 0; done < open_node.size(); done += kTileRows)
      all.push_back({job, start(open_node) + done,
                     std::min(kTileRows, open_node.size() - done)});
  }
  return all;
}

Rows TiledRows::fetch(Index first, Index count) const {
  Rows rows = order_.read(first, count);
  if (std::any_of(rows.begin(), rows.end(),
                  [&](Index row) { return row >= table.rows; })) {
    table.device.distrust();
  }
  return rows;
}

void TiledRows::aim(const std::vector<const OpenNode*>& jobs) {
  tiles_ = tiles_of(jobs);
  sent_tiles_.assign(tiles_);
}

void TiledRows::aim(const std::vector<const OpenNode*>& jobs,
                    const Selection& selection) {
  aim(jobs);
  tests_.assign(selection.tests);
  routes_.assign(selection.routes);
  edges_.assign(selection.edges);
  kept_.assign(selection.kept);
}

void TiledRows::mark(const std::vector<Index>& expected,
                     std::vector<Places> places) {
  marks_.reserve(tiles() * 2 * kTileWords);
  counts_.reserve(tiles());
  run_selected("mark_rows", marks_, counts_);
  const Buffer<Index> counts = counts_.read(0, tiles());
  std::vector<Places> by_tile;
  by_tile.reserve(tiles());
  std::vector<Index> marked(expected.size());
  for (std::size_t t = 0; t < tiles(); ++t) {
    Places& next = places[tiles_[t].job];
    by_tile.push_back(next);
    next.marked += counts[t];
    next.unmarked += tiles_[t].n - counts[t];
    marked[tiles_[t].job] += counts[t];
  }
  if (marked != expected) table.device.distrust();
  places_.assign(by_tile);
}

}  // namespace cartreg::gpu
