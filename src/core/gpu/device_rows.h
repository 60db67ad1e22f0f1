// The row source for rows on a device.
#pragma once

#include <deque>
#include <map>

#include "core/gpu/device_store.h"
#include "core/gpu/kernels.h"
#include "core/search/memory_rows.h"

namespace cartreg::gpu {

// Holds a tree's rows by position, in two halves: a split moves a node's range
// from the half of its depth to the other. The launches and transfers of each
// call serve a whole batch of nodes.
class DeviceRows final : public RowSource {
 public:
  DeviceRows(const DeviceTable& table, const Settings& settings,
             const Rows& rows);

  const Table& table() const override { return table_.sample.table(); }
  Bud root() override { return {0, n_, 0, {}, kNaN, nullptr, nullptr}; }
  void total(Batch nodes, const Workers& workers) override;
  void sum_buckets(Batch nodes, Extra extra, const Workers& workers) override;
  void open_buckets(Batch nodes, const Workers& workers) override;
  void sum_losses(Batch nodes, const Criterion& criterion,
                  const Workers& workers) override;
  bool differ(const Bud& bud) const override;
  void divide(Batch nodes, const Workers& workers) override;

 private:
  // One column of one node, whose open rows are wanted.
  struct Opening {
    const Bud* bud;
    Index column;
    Histogram* histogram;
  };

  Index start(const Bud& bud) const { return bud.depth % 2 * n_ + bud.begin; }
  void add_tiles(const Bud& bud, Index job, std::vector<Tile>& tiles) const;
  std::vector<Tile> send_tiles(Inquiry* const* nodes, std::size_t count);

  // Marks the rows that pass their job's test. Job k must have `expected[k]`
  // of them, and the two kinds of row are to go from `places[k]` on.
  void mark(const std::vector<Tile>& tiles, const std::vector<Test>& tests,
            const std::vector<std::uint8_t>& flags,
            const std::vector<Index>& expected, std::vector<Places> places);
  void collect(const std::vector<Opening>& openings, const Workers& workers);
  Rows fetch_rows(Index first, Index count) const;
  bool leaves_device(const Bud& child) const;

  const DeviceTable& table_;
  const Settings& settings_;
  Index n_;
  Index weighted_;
  Index least_rows_;  // in a node that stays on the device

  Array<Index> order_;  // has a third part, for rows on their way to memory
  Array<double> y_;
  Array<double> w_;

  Array<Tile> tiles_;
  Array<Extent> extents_;
  Array<double> centres_;
  Array<Spread> spreads_;
  Array<Band> bands_;
  Array<Quanta> quanta_;
  Array<Index> sums_;
  Array<Test> tests_;
  Array<std::uint8_t> flags_;
  Array<Index> marks_;
  Array<Index> counts_;
  Array<Places> places_;
  Array<double> found_;

  // Of the present batch: each node's extent, and the open rows.
  std::map<const Inquiry*, Extent> extent_of_;
  std::deque<Buffer<double>> opened_;
  std::vector<std::unique_ptr<MemoryRows>> in_memory_;
};

}  // namespace cartreg::gpu
