// A sample on a device: sent and bucketed once, for a tree and all its folds.
#pragma once

#include "core/data/buckets.h"
#include "core/search/row_source.h"
#include "core/search/settings.h"
#include "core/source/gpu/device.h"

namespace cartreg::gpu {

// The table as the kernels read it. A column has a cell for each bucket or
// level, and one more for missing values.
struct DeviceTable {
  DeviceTable(Device& on, const Sample& of, Index most_buckets,
              const Workers& workers);

  Index cells(Index j) const { return first_cell[j + 1] - first_cell[j]; }

  Device& device;
  const Sample& sample;
  Index rows;
  Index stride;  // the bytes of a row's buckets
  std::vector<BucketedColumn> columns;
  std::vector<Index> first_cell{0};  // by column, and then their number
  Array<Index> first_cells;
  Array<double> x;
  Array<std::uint8_t> buckets;
  Array<double> y;  // NaN in an unused row
  Array<double> w;
};

class DeviceStore final : public RowStore {
 public:
  // The loss must be one that needs only sums.
  DeviceStore(std::shared_ptr<Device> device, const Sample& sample,
              const Settings& settings, const Workers& workers);

  bool has_missing(Index column) const override {
    return table_.columns[column].has_missing;
  }
  std::unique_ptr<RowSource> source(const Rows& rows, bool last,
                                    const Workers& workers) override;

 private:
  std::shared_ptr<Device> device_;
  const Settings& settings_;
  DeviceTable table_;
};

}  // namespace cartreg::gpu
