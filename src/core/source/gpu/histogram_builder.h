// Sums a batch of nodes on a device: whole, by bucket, and by part of a bucket.
#pragma once

#include <map>

#include "core/source/gpu/bucket_cells.h"
#include "core/source/gpu/tiled_rows.h"

namespace cartreg::gpu {

// The calls for a batch come in the order in which they stand here.
class HistogramBuilder {
 public:
  explicit HistogramBuilder(TiledRows& rows) : rows_(rows) {}

  void total(Batch nodes);
  void sum_buckets(Batch nodes, Extra extra, const Workers& workers);

  // The cells of all the selection's parts. The nodes are its jobs.
  Buffer<Index> sum_parts(const std::vector<SplitSearch*>& nodes,
                          const Selection& selection);

  const CellFormat& format() const { return format_; }
  const FixedPointScale& fixed_point(const SplitSearch* node) const {
    return scale_of_.at(node);
  }

 private:
  void measure_extents(Batch nodes);
  void measure_spreads(Batch nodes);
  void weigh_classes(Batch nodes, Index classes);
  void send_scales(SplitSearch* const* first, SplitSearch* const* last);

  TiledRows& rows_;
  Device& device_ = rows_.table.device;
  CellFormat format_{false, Extra::kNothing, 0};
  std::map<const SplitSearch*, Extent> extent_of_;
  std::map<const SplitSearch*, FixedPointScale> scale_of_;

  Array<Extent> extents_{device_};
  Array<double> centres_{device_};
  Array<Spread> spreads_{device_};
  Array<double> weights_{device_};
  Array<Band> bands_{device_};
  Array<Words> words_{device_};
  Array<FixedPointScale> fixed_point_{device_};
  Array<Index> sums_{device_};
};

}  // namespace cartreg::gpu
