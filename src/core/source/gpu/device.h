// An OpenCL device with the kernel built. Every trouble is a `Failure`.
#pragma once

#include <initializer_list>
#include <memory>
#include <string>
#include <vector>

#include "core/source/gpu/opencl.h"

namespace cartreg::gpu {

struct DeviceInfo {
  cl::Handle id;
  std::string name;
  std::string type;      // "gpu", "cpu", "accelerator" or "other"
  std::uint64_t memory;  // in bytes
  std::string lacks;     // what the kernel needs and it has not, if anything
};

// Those of every driver. Empty if there is no driver.
std::vector<DeviceInfo> list_devices();

// Releases what it holds.
using Owned = std::unique_ptr<void, cl::Release>;

// Some of a device's memory.
struct Memory {
  Owned owned{nullptr, nullptr};
  cl::Handle handle = nullptr;
  std::size_t bytes = 0;
};

// An argument of the kernel: a count, some memory, or local memory.
struct Argument {
  Argument(const cl::Uint& value) : size(sizeof(value)), address(&value) {}
  Argument(const Memory& memory)
      : size(sizeof(memory.handle)), address(&memory.handle) {}
  Argument(std::size_t local_bytes, std::nullptr_t)
      : size(local_bytes), address(nullptr) {}

  std::size_t size;
  const void* address;
};

// For one thread at a time. Commands run in the order given, and all but
// `clear()` return when they are done.
class Device {
 public:
  Device(DeviceInfo info, const char* source, const char* kernel);

  const DeviceInfo& info() const { return info_; }
  std::size_t local_memory() const { return local_memory_; }
  bool has_failed() const { return has_failed_; }

  // Need not keep the contents.
  void reserve(Memory& memory, std::size_t bytes);
  void write(Memory& to, std::size_t at, std::size_t bytes, const void* from);
  void read(const Memory& from, std::size_t bytes, void* to);
  void clear(Memory& memory, std::size_t bytes);
  void run(std::size_t groups, std::initializer_list<Argument> arguments);

  // Throws the `Failure` for sums that cannot be right.
  [[noreturn]] void distrust();

 private:
  void check(cl::Status status);
  void build(const char* source);

  const cl::Api& cl_ = *cl::api();
  DeviceInfo info_;
  std::size_t local_memory_;
  cl::Size group_size_ = 1;
  bool has_failed_ = false;
  Owned context_{nullptr, cl_.ReleaseContext};
  Owned queue_{nullptr, cl_.ReleaseCommandQueue};
  Owned program_{nullptr, cl_.ReleaseProgram};
  Owned kernel_{nullptr, cl_.ReleaseKernel};
};

}  // namespace cartreg::gpu
