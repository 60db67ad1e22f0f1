#include "core/source/gpu/device_store.h"

#include "core/source/gpu/device_rows.h"
#include "core/source/gpu/kernels.h"

namespace cartreg::gpu {
namespace {

// Sends value(row) for each row of the table, through a small buffer.
template <class Value>
void send(Array<double>& to, const Sample& sample, Monitor& monitor,
          Value&& value) {
  constexpr Index kBlock = 1 << 19;
  const Index rows = sample.table().rows;
  auto used = sample.rows().begin();
  std::vector<double> block;
  for (Index first = 0; first < rows; first += kBlock) {
    monitor.check();
    block.assign(std::min(kBlock, rows - first), kNaN);
    for (; used != sample.rows().end() && *used < first + kBlock; ++used)
      block[*used - first] = value(*used);
    to.write(first, block.size(), block.data());
  }
}

}  // namespace

DeviceTable::DeviceTable(Device& on, const Sample& of, Index most_buckets,
                         const Workers& workers)
    : device(on),
      sample(of),
      rows(of.table().rows),
      stride((of.table().width() + 3) / 4 * 4),
      columns(of.table().width()),
      first_cells(on),
      x(on, std::size_t{rows} * columns.size()),
      buckets(on, std::size_t{rows} * stride),
      y(on, rows),
      w(on, of.weighted() ? rows : 0) {
  Monitor& monitor = workers.monitor();
  const Index width = sample.table().width();
  std::vector<double> edges(std::size_t{width} * kBuckets, kInfinity);
  for (Index j = 0; j < width; ++j) {
    monitor.check();
    const Column& column = sample.table().columns[j];
    columns[j] = bucket_column(column, sample.rows(), most_buckets);
    for (Index b = 0; b < columns[j].count; ++b)
      edges[j * kBuckets + b] = columns[j].spans[b].highest;
    first_cell.push_back(first_cell.back() +
                         std::max(columns[j].count, column.levels) + 1);
    x.write(std::size_t{j} * rows, rows, column.values);
  }
  first_cells.assign(first_cell);
  send(y, sample, monitor, [&](Index row) { return sample.y(row); });
  if (sample.weighted())
    send(w, sample, monitor, [&](Index row) { return sample.weight(row); });

  Array<double> all_edges(device);
  Array<Index> has_missing(device);
  all_edges.assign(edges);
  has_missing.zeros(width);
  device.run("find_buckets", std::size_t{tiles_in(rows)} * (stride / 4),
             {x, y, all_edges, first_cells, rows, width, buckets, has_missing});
  const Buffer<Index> missing = has_missing.read(0, width);
  for (Index j = 0; j < width; ++j) columns[j].has_missing = missing[j] != 0;
}

DeviceStore::DeviceStore(std::shared_ptr<Device> device, const Sample& sample,
                         const Settings& settings, const Workers& workers)
    : device_(std::move(device)),
      settings_(settings),
      table_(*device_, sample,
             settings.buckets > 0
                 ? std::min<Index>(settings.buckets, kMissingBucket)
                 : kMissingBucket,
             workers) {}

std::unique_ptr<RowSource> DeviceStore::source(const Rows& rows, bool /*last*/,
                                               const Workers& /*workers*/) {
  return std::make_unique<DeviceRows>(table_, settings_, rows);
}

}  // namespace cartreg::gpu
