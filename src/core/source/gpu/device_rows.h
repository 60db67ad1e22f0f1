// The row source for rows on a device. The launches and transfers of each call
// serve a whole batch of nodes.
#pragma once

#include "core/source/gpu/opener.h"
#include "core/source/memory/memory_rows.h"

namespace cartreg::gpu {

class DeviceRows final : public RowSource {
 public:
  DeviceRows(const DeviceTable& table, const Settings& settings,
             const Rows& rows);

  const Table& table() const override { return sample_.table(); }
  OpenNode root() override {
    return {0, rows_.n, 0, {}, kNaN, nullptr, nullptr};
  }
  void total(Batch nodes, const Workers& workers) override {
    workers.monitor().check();
    opener_.forget();
    histograms_.total(nodes);
  }
  void sum_buckets(Batch nodes, Extra extra, const Workers& workers) override {
    histograms_.sum_buckets(nodes, extra, workers);
  }
  void open_buckets(Batch nodes, const Workers& workers) override {
    opener_.open(nodes, workers);
  }
  void sum_losses(Batch nodes, const LossFunction& loss,
                  const Workers& workers) override;
  bool differ(const OpenNode& open_node) const override;
  void divide(Batch nodes, const Workers& workers) override;

 private:
  void select_left(const Split& split, Selection& selection) const;

  const Sample& sample_;
  const Settings& settings_;
  Index least_rows_;  // in a node that is searched on the device
  TiledRows rows_;
  HistogramBuilder histograms_;
  Opener opener_;
  std::vector<std::unique_ptr<MemoryRows>> in_memory_;
};

}  // namespace cartreg::gpu
