#include "core/source/gpu/device.h"

#include <utility>

#include "core/source/gpu/kernels.h"

namespace cartreg::gpu {
namespace {

// OpenCL gives a list in two calls, of which the first asks for its length.
template <class Item, class Count, class Ask>
std::vector<Item> ask_twice(Ask&& ask) {
  Count count = 0;
  if (ask(0, nullptr, &count) != cl::kSuccess || count == 0) return {};
  std::vector<Item> items(count);
  if (ask(count, items.data(), nullptr) != cl::kSuccess) return {};
  return items;
}

template <class Ask>
std::string ask_text(Ask&& ask) {
  const std::vector<char> chars = ask_twice<char, cl::Size>(ask);
  std::string text(chars.begin(), std::find(chars.begin(), chars.end(), '\0'));
  text.erase(text.find_last_not_of(" \n") + 1);
  return text.erase(0, text.find_first_not_of(" \n"));
}

cl::Bits ask_number(cl::Handle device, cl::Uint what) {
  cl::Bits number = 0;
  cl::api()->GetDeviceInfo(device, what, sizeof(number), &number, nullptr);
  return number;
}

DeviceInfo describe(cl::Handle device) {
  const auto text = [=](cl::Uint what) {
    return ask_text([=](cl::Size size, char* to, cl::Size* needed) {
      return cl::api()->GetDeviceInfo(device, what, size, to, needed);
    });
  };
  const cl::Bits type = ask_number(device, cl::kDeviceType);
  const bool doubles =
      text(cl::kDeviceExtensions).find("cl_khr_fp64") != std::string::npos;
  return {device, text(cl::kDeviceName),
          (type & cl::kTypeCpu) != 0           ? "cpu"
          : (type & cl::kTypeGpu) != 0         ? "gpu"
          : (type & cl::kTypeAccelerator) != 0 ? "accelerator"
                                               : "other",
          ask_number(device, cl::kDeviceGlobalMemory),
          !doubles ? "double precision (cl_khr_fp64)"
          : text(cl::kDeviceVersion) < "OpenCL 1.2" ? "OpenCL 1.2"
                                                    : ""};
}

}  // namespace

std::vector<DeviceInfo> list_devices() {
  const cl::Api* api = cl::api();
  std::vector<DeviceInfo> devices;
  if (api == nullptr) return devices;
  for (cl::Handle platform :
       ask_twice<cl::Handle, cl::Uint>(api->GetPlatformIDs)) {
    const auto ask = [=](cl::Uint size, cl::Handle* to, cl::Uint* needed) {
      return api->GetDeviceIDs(platform, cl::kTypeAll, size, to, needed);
    };
    for (cl::Handle device : ask_twice<cl::Handle, cl::Uint>(ask))
      devices.push_back(describe(device));
  }
  return devices;
}

Device::Device(DeviceInfo info)
    : cl_(*cl::api()),
      info_(std::move(info)),
      local_memory_(ask_number(info_.id, cl::kDeviceLocalMemory)),
      context_(nullptr, cl_.ReleaseContext),
      queue_(nullptr, cl_.ReleaseCommandQueue),
      program_(nullptr, cl_.ReleaseProgram) {
  cl::Status status = cl::kSuccess;
  context_.reset(
      cl_.CreateContext(nullptr, 1, &info_.id, nullptr, nullptr, &status));
  check(status);
  queue_.reset(cl_.CreateCommandQueue(context_.get(), info_.id, 0, &status));
  check(status);
  build();
}

// Memory is not free until the commands that use it have ended.
Device::~Device() { cl_.Finish(queue_.get()); }

void Device::build() {
  cl::Status status = cl::kSuccess;
  const std::string source = kernel_source();
  const char* text = source.c_str();
  program_.reset(
      cl_.CreateProgramWithSource(context_.get(), 1, &text, nullptr, &status));
  check(status);
  status = cl_.BuildProgram(program_.get(), 1, &info_.id, "", nullptr, nullptr);
  if (status == cl::kSuccess) return;
  const std::string log =
      ask_text([&](cl::Size size, char* to, cl::Size* needed) {
        return cl_.GetProgramBuildInfo(program_.get(), info_.id,
                                       cl::kProgramBuildLog, size, to, needed);
      });
  throw Failure("The kernels did not build for " + info_.name +
                " (OpenCL error " + std::to_string(status) +
                "). Update its driver, or fit without `use_gpu`. The driver "
                "said:\n" +
                log.substr(0, 600));
}

void Device::check(cl::Status status) const {
  if (status == cl::kSuccess) return;
  const std::string code = " (OpenCL error " + std::to_string(status) + "). ";
  if (status == cl::kInvalidBufferSize) {
    throw Failure("There is not enough memory on " + info_.name +
                  " in one block" + code +
                  "The predictors take 8 bytes a value in one, and a driver "
                  "may limit a block to a quarter of the device. Use fewer "
                  "rows or columns, or fit without `use_gpu`.");
  }
  if (status == cl::kAllocationFailure || status == cl::kOutOfHostMemory) {
    throw Failure("There is not enough memory on " + info_.name + code +
                  "Use fewer rows, columns or threads, or fit without "
                  "`use_gpu`.");
  }
  // Drivers report both a reset and a full card as a want of resources.
  throw Failure(
      "The device " + info_.name + " stopped working" +
      (status == cl::kOutOfResources ? " or ran out of memory" : "") + code +
      "Try again, in a new session if need be, or fit without `use_gpu`.");
}

void Device::distrust() const {
  throw Failure("The device " + info_.name +
                " miscounted the rows. Update its driver, or fit without "
                "`use_gpu`.");
}

Owned Device::allocate(std::size_t bytes) {
  const std::lock_guard<std::mutex> lock(mutex_);
  cl::Status status = cl::kSuccess;
  Owned memory(
      cl_.CreateBuffer(context_.get(), cl::kReadWrite, bytes, nullptr, &status),
      cl_.ReleaseMemObject);
  check(status);
  return memory;
}

void Device::write(cl::Handle to, std::size_t at, std::size_t bytes,
                   const void* from) {
  if (bytes == 0) return;
  const std::lock_guard<std::mutex> lock(mutex_);
  check(cl_.EnqueueWriteBuffer(queue_.get(), to, 1, at, bytes, from, 0, nullptr,
                               nullptr));
}

void Device::read(cl::Handle from, std::size_t at, std::size_t bytes,
                  void* to) {
  if (bytes == 0) return;
  const std::lock_guard<std::mutex> lock(mutex_);
  check(cl_.EnqueueReadBuffer(queue_.get(), from, 1, at, bytes, to, 0, nullptr,
                              nullptr));
}

void Device::clear(cl::Handle memory, std::size_t bytes) {
  if (bytes == 0) return;
  const std::lock_guard<std::mutex> lock(mutex_);
  const cl::Uint zero = 0;
  check(cl_.EnqueueFillBuffer(queue_.get(), memory, &zero, sizeof(zero), 0,
                              bytes, 0, nullptr, nullptr));
}

const Device::Kernel& Device::kernel(const char* name) {
  const auto known = kernels_.find(name);
  if (known != kernels_.end()) return known->second;
  cl::Status status = cl::kSuccess;
  Kernel made{
      {cl_.CreateKernel(program_.get(), name, &status), cl_.ReleaseKernel},
      kMostItems};
  check(status);
  cl::Size most = 1;
  check(cl_.GetKernelWorkGroupInfo(made.handle.get(), info_.id,
                                   cl::kKernelWorkGroupSize, sizeof(most),
                                   &most, nullptr));
  while (made.items > most) made.items /= 2;
  return kernels_.emplace(name, std::move(made)).first->second;
}

void Device::run(const char* name, std::size_t groups,
                 std::initializer_list<Argument> arguments) {
  if (groups == 0) return;
  const std::lock_guard<std::mutex> lock(mutex_);
  const Kernel& chosen = kernel(name);
  cl::Uint place = 0;
  for (const Argument& argument : arguments) {
    check(cl_.SetKernelArg(chosen.handle.get(), place++, argument.size,
                           argument.address));
  }
  const cl::Size items = groups * chosen.items;
  check(cl_.EnqueueNDRangeKernel(queue_.get(), chosen.handle.get(), 1, nullptr,
                                 &items, &chosen.items, 0, nullptr, nullptr));
}

}  // namespace cartreg::gpu
