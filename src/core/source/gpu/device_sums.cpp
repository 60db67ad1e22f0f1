// The device holds the table's buckets, a byte each and row by row. For a node
// it gets the rows' numbers and their fixed-point terms, and adds each term to
// the row's bucket in every column. It knows nothing of losses, scales or
// trees, and needs only 32-bit atomics: whoever makes the low half of a lane
// wrap around carries into the high half.
#include "core/source/gpu/device_sums.h"

#include <algorithm>
#include <mutex>
#include <utility>

namespace cartreg::gpu {
namespace {

// A set of cells is one plane of one place: see `BucketSums`. A work-group sums
// one set for a band of columns over a tile of rows, in local memory.
constexpr char kSource[] = R"(
#define EACH(i, n) \
  for (uint i = get_local_id(0); i < (n); i += get_local_size(0))
#define ADD(lane, term) { \
    const uint high = term.y + \
        (term.x != 0 && atomic_add(lane, term.x) > ~term.x); \
    if (high != 0) atomic_add(lane + 1, high); \
  }

kernel void sum_buckets(global const uchar* buckets, uint width,
                        global const uint* rows, global const uint* places,
                        global const uint4* terms, uint n, uint planes,
                        uint sets, uint band, uint tile, uint first_group,
                        local uint* near, global uint* cells) {
  const uint bands = (width + band - 1) / band;
  const uint group = first_group + get_group_id(0);
  const uint set = group % sets;
  const uint first_column = group / sets % bands * band;
  const uint first = group / sets / bands * tile;
  const uint columns = min(band, width - first_column);
  EACH(k, columns * 1024) near[k] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  // Neighbours start on different columns, so fewer of them meet in a cell.
  const uint turn = get_local_id(0) % columns;
  EACH(i, min(tile, n - first)) {
    if (sets > planes && places[first + i] != set / planes) continue;
    const uint4 term = terms[set % planes * n + first + i];
    global const uchar* own =
        buckets + (size_t)rows[first + i] * width + first_column;
    for (uint k = turn; k < turn + columns; ++k) {
      const uint j = k < columns ? k : k - columns;
      local uint* cell = near + (j * 256 + own[j]) * 4;
      ADD(cell, term.lo)
      ADD(cell + 2, term.hi)
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  cells += ((size_t)set * width + first_column) * 1024;
  EACH(k, columns * 512) {
    const uint2 sum = vload2(k, near);
    ADD(cells + 2 * k, sum)
  }
}
)";

constexpr std::size_t kColumnBytes = kBuckets * sizeof(Lanes);
static_assert(kColumnBytes == 1024 * sizeof(cl::Uint), "as in the kernel");

constexpr Index kMostBand = 8;
constexpr Index kTileRows = 4096;
constexpr Index kTransferBytes = 8 << 20;
// A system resets a card that is busy for a second or two. So many groups add
// at most 2^25 terms.
constexpr Index kLaunchGroups = 1024;

Index parts_of(Index whole, Index part) { return (whole + part - 1) / part; }

// Never destroyed, because at exit the driver may have gone first.
std::unique_ptr<Device>& idle_device() {
  static auto* const device = new std::unique_ptr<Device>;
  return *device;
}

class DeviceSums final : public Accelerator {
 public:
  explicit DeviceSums(std::unique_ptr<Device> device)
      : device_(std::move(device)) {}

  ~DeviceSums() override {
    if (!device_->has_failed()) std::swap(device_, idle_device());
  }

  void load(const Sample& sample, const Buckets& buckets, const Packs& packs,
            const Workers& workers) override;
  void add(const NodeRows& rows, BucketSums& sums,
           const Workers& workers) override;

 private:
  Buffer<Lanes> sum(const NodeRows& rows, const Buffer<Lanes>& terms,
                    const Buffer<Index>& places, const BucketSums& sums,
                    Monitor& monitor);
  void verify(const Buffer<Lanes>& cells, const Buffer<Lanes>& terms);

  template <class T>
  void send(Memory& to, const T* from, std::size_t count) {
    device_->reserve(to, count * sizeof(T));
    device_->write(to, 0, count * sizeof(T), from);
  }

  std::unique_ptr<Device> device_;
  std::mutex mutex_;
  Index width_ = 0;
  Memory buckets_, rows_, places_, terms_, cells_;
};

void DeviceSums::load(const Sample& sample, const Buckets& buckets,
                      const Packs& packs, const Workers& workers) {
  width_ = sample.table().width();
  if (width_ == 0) return;
  const Rows& used = sample.rows();
  const Index rows = sample.table().rows;
  const Index most = kTransferBytes / width_ + 1;
  device_->reserve(buckets_, std::size_t{rows} * width_);
  workers.for_each(parts_of(rows, most), [&](std::size_t part) {
    workers.monitor().check();
    const auto first = static_cast<Index>(part * most);
    const Index n = std::min(most, rows - first);
    const auto from = std::lower_bound(used.begin(), used.end(), first);
    const auto to = std::lower_bound(from, used.end(), first + n);
    std::vector<std::uint8_t> bytes(std::size_t{n} * width_);
    for (Index k = 0; k < packs.size(); ++k) {
      const Pack* pack = packs[k].data() + (from - used.begin());
      std::uint8_t* own = bytes.data() + buckets.first_column(k);
      const Index columns = buckets.columns_in(k);
      for (auto row = from; row != to; ++row, ++pack)
        std::copy_n(pack->data(), columns, own + (*row - first) * width_);
    }
    const std::lock_guard<std::mutex> lock(mutex_);
    device_->write(buckets_, std::size_t{first} * width_, bytes.size(),
                   bytes.data());
  });
}

// Other threads make terms while one waits for the device.
void DeviceSums::add(const NodeRows& rows, BucketSums& sums,
                     const Workers& workers) {
  if (width_ == 0) return;
  const FixedPoint& scale = sums.scale;
  const Index most = kTransferBytes / sizeof(Lanes) / scale.planes();
  workers.for_each(parts_of(rows.n, most), [&](std::size_t part) {
    const auto first = static_cast<Index>(part * most);
    const NodeRows some{rows.table, rows.row + first, rows.y + first,
                        rows.w != nullptr ? rows.w + first : nullptr,
                        std::min(most, rows.n - first)};
    Buffer<Lanes> terms(std::size_t{some.n} * scale.planes());
    Buffer<Index> places(scale.places() > 1 ? some.n : 0);
    scale.terms(some, terms.data(), places.data());

    const std::lock_guard<std::mutex> lock(mutex_);
    const Buffer<Lanes> cells =
        sum(some, terms, places, sums, workers.monitor());
    verify(cells, terms);
    for (std::size_t k = 0; k < cells.size(); ++k) sums.cells[k] += cells[k];
  });
}

Buffer<Lanes> DeviceSums::sum(const NodeRows& rows, const Buffer<Lanes>& terms,
                              const Buffer<Index>& places,
                              const BucketSums& sums, Monitor& monitor) {
  Buffer<Lanes> cells(sums.cells.size());
  const std::size_t bytes = cells.size() * sizeof(Lanes);
  send(rows_, rows.row, rows.n);
  send(terms_, terms.data(), terms.size());
  if (!places.empty()) send(places_, places.data(), places.size());
  device_->reserve(cells_, bytes);
  device_->clear(cells_, bytes);

  // A driver may keep a little local memory for itself.
  const auto fitting = static_cast<Index>(std::clamp<std::size_t>(
      device_->local_memory() / 16 * 15 / kColumnBytes, 1, kMostBand));
  const Index bands = parts_of(width_, fitting);
  const Index band = parts_of(width_, bands);
  const Index sets = sums.scale.cells_per_bucket();
  const Index groups = parts_of(rows.n, kTileRows) * bands * sets;
  for (Index first = 0; first < groups; first += kLaunchGroups) {
    device_->run(std::min(kLaunchGroups, groups - first),
                 {buckets_, width_, rows_, places.empty() ? rows_ : places_,
                  terms_, rows.n, sums.scale.planes(), sets, band, kTileRows,
                  first, Argument(band * kColumnBytes, nullptr), cells_});
    monitor.check();
  }
  device_->read(cells_, bytes, cells.data());
  return cells;
}

// The cells of each column must add up to the terms.
void DeviceSums::verify(const Buffer<Lanes>& cells,
                        const Buffer<Lanes>& terms) {
  Lanes total{};
  for (const Lanes& term : terms) total += term;
  Buffer<Lanes> left(width_, total);
  for (std::size_t first = 0; first < cells.size(); first += kBuckets) {
    Lanes& own = left[first / kBuckets % width_];
    for (Index b = 0; b < kBuckets; ++b) own -= cells[first + b];
  }
  for (const Lanes& own : left) {
    if (own[0] != 0 || own[1] != 0) device_->distrust();
  }
}

}  // namespace

std::unique_ptr<Accelerator> accelerator(const DeviceInfo& info) {
  std::unique_ptr<Device> device = std::move(idle_device());
  if (device == nullptr || device->info().id != info.id)
    device = std::make_unique<Device>(info, kSource, "sum_buckets");
  return std::make_unique<DeviceSums>(std::move(device));
}

// In a fork the device is the parent's.
void close_device() {
  if (!cl::is_forked()) idle_device().reset();
}

}  // namespace cartreg::gpu
