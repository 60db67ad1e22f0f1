// An OpenCL device, its memory and its kernels. Every trouble is a `Failure`.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "core/source/gpu/opencl.h"
#include "core/util/buffer.h"

namespace cartreg::gpu {

struct DeviceInfo {
  cl::Handle id;
  std::string name;
  std::string type;      // "gpu", "cpu", "accelerator" or "other"
  std::uint64_t memory;  // in bytes
  std::string lacks;     // what the kernels need and it has not, if anything
};

// Those of every driver. Empty if there is no driver.
std::vector<DeviceInfo> list_devices();

// Releases what it holds.
using Owned = std::unique_ptr<void, cl::Release>;

// A kernel's argument: a count, an `Array`, or local memory.
struct Argument {
  Argument(const cl::Uint& value) : size(sizeof(value)), address(&value) {}
  Argument(std::size_t bytes, const void* first)
      : size(bytes), address(first) {}
  static Argument local(std::size_t bytes) { return {bytes, nullptr}; }

  std::size_t size;
  const void* address;
};

// Threads may share one. Its commands run in the order given, and transfers
// return when they are done.
class Device {
 public:
  // Builds the kernels.
  explicit Device(DeviceInfo info);
  ~Device();

  const DeviceInfo& info() const { return info_; }
  std::size_t local_memory() const { return local_memory_; }

  Owned allocate(std::size_t bytes);
  void write(cl::Handle to, std::size_t at, std::size_t bytes,
             const void* from);
  void read(cl::Handle from, std::size_t at, std::size_t bytes, void* to);
  void clear(cl::Handle memory, std::size_t bytes);
  void run(const char* name, std::size_t groups,
           std::initializer_list<Argument> arguments);

  // Throws the `Failure` for sums or counts that cannot be right.
  [[noreturn]] void distrust() const;

 private:
  struct Kernel {
    Owned handle;
    std::size_t items;  // in a work-group: a power of two
  };

  void check(cl::Status status) const;
  void build();
  const Kernel& kernel(const char* name);

  const cl::Api& cl_;
  DeviceInfo info_;
  std::size_t local_memory_;
  std::mutex mutex_;
  Owned context_;
  Owned queue_;
  Owned program_;
  std::map<std::string, Kernel> kernels_;
};

// Some of a device's memory. It only grows, so scratch space is seldom made.
template <class T>
class Array {
 public:
  explicit Array(Device& device, std::size_t size = 1) : device_(device) {
    reserve(std::max<std::size_t>(size, 1));
  }

  // Need not keep the contents.
  void reserve(std::size_t size) {
    if (size <= capacity_) return;
    memory_.reset();
    capacity_ = std::max(size, capacity_ + capacity_ / 2);
    memory_ = device_.allocate(capacity_ * sizeof(T));
    handle_ = memory_.get();
  }
  void zeros(std::size_t size) {
    reserve(size);
    device_.clear(handle_, size * sizeof(T));
  }
  template <class Values>
  void assign(const Values& values) {
    reserve(values.size());
    write(0, values.size(), values.data());
  }
  void write(std::size_t at, std::size_t size, const T* from) {
    device_.write(handle_, at * sizeof(T), size * sizeof(T), from);
  }
  void read(std::size_t at, std::size_t size, T* to) const {
    device_.read(handle_, at * sizeof(T), size * sizeof(T), to);
  }
  Buffer<T> read(std::size_t at, std::size_t size) const {
    Buffer<T> values(size);
    read(at, size, values.data());
    return values;
  }

  operator Argument() const { return {sizeof(handle_), &handle_}; }

 private:
  Device& device_;
  Owned memory_{nullptr, nullptr};
  cl::Handle handle_ = nullptr;
  std::size_t capacity_ = 0;
};

}  // namespace cartreg::gpu
