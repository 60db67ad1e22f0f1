#include "core/source/gpu/device.h"

#include <algorithm>
#include <utility>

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
  return {device, text(cl::kDeviceName),
          (type & cl::kTypeCpu) != 0           ? "cpu"
          : (type & cl::kTypeGpu) != 0         ? "gpu"
          : (type & cl::kTypeAccelerator) != 0 ? "accelerator"
                                               : "other",
          ask_number(device, cl::kDeviceGlobalMemory),
          text(cl::kDeviceVersion) < "OpenCL 1.2" ? "OpenCL 1.2" : ""};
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

Device::Device(DeviceInfo info, const char* source, const char* kernel)
    : info_(std::move(info)),
      local_memory_(ask_number(info_.id, cl::kDeviceLocalMemory)) {
  cl::Status status = cl::kSuccess;
  context_.reset(
      cl_.CreateContext(nullptr, 1, &info_.id, nullptr, nullptr, &status));
  check(status);
  queue_.reset(cl_.CreateCommandQueue(context_.get(), info_.id, 0, &status));
  check(status);
  build(source);
  kernel_.reset(cl_.CreateKernel(program_.get(), kernel, &status));
  check(status);
  check(cl_.GetKernelWorkGroupInfo(kernel_.get(), info_.id,
                                   cl::kKernelWorkGroupSize,
                                   sizeof(group_size_), &group_size_, nullptr));
  group_size_ = std::min<cl::Size>(group_size_, 256);
}

void Device::build(const char* source) {
  cl::Status status = cl::kSuccess;
  program_.reset(cl_.CreateProgramWithSource(context_.get(), 1, &source,
                                             nullptr, &status));
  check(status);
  status = cl_.BuildProgram(program_.get(), 1, &info_.id, "", nullptr, nullptr);
  if (status == cl::kSuccess) return;
  const std::string log =
      ask_text([&](cl::Size size, char* to, cl::Size* needed) {
        return cl_.GetProgramBuildInfo(program_.get(), info_.id,
                                       cl::kProgramBuildLog, size, to, needed);
      });
  throw Failure("The kernel did not build for " + info_.name +
                " (OpenCL error " + std::to_string(status) +
                "). Update its driver, or fit without `use_gpu`. The driver "
                "said:\n" +
                log.substr(0, 600));
}

void Device::check(cl::Status status) {
  if (status == cl::kSuccess) return;
  has_failed_ = true;
  const std::string code = " (OpenCL error " + std::to_string(status) + "). ";
  if (status == cl::kAllocationFailure || status == cl::kOutOfHostMemory ||
      status == cl::kInvalidBufferSize) {
    throw Failure("There is not enough memory on " + info_.name + code +
                  "The predictors take a byte a value in one block, which a "
                  "driver may limit to a quarter of the device. Use fewer "
                  "rows or columns, or fit without `use_gpu`.");
  }
  // Drivers report both a reset and a full card as a want of resources.
  throw Failure(
      "The device " + info_.name + " stopped working" +
      (status == cl::kOutOfResources ? " or ran out of memory" : "") + code +
      "Try again, in a new session if need be, or fit without `use_gpu`.");
}

void Device::distrust() {
  has_failed_ = true;
  throw Failure("The device " + info_.name +
                " gave wrong sums. Update its driver, or fit without "
                "`use_gpu`.");
}

void Device::reserve(Memory& memory, std::size_t bytes) {
  if (bytes <= memory.bytes) return;
  memory = {};
  cl::Status status = cl::kSuccess;
  cl::Handle made =
      cl_.CreateBuffer(context_.get(), cl::kReadWrite, bytes, nullptr, &status);
  check(status);
  memory = {{made, cl_.ReleaseMemObject}, made, bytes};
}

void Device::write(Memory& to, std::size_t at, std::size_t bytes,
                   const void* from) {
  check(cl_.EnqueueWriteBuffer(queue_.get(), to.handle, 1, at, bytes, from, 0,
                               nullptr, nullptr));
}

void Device::read(const Memory& from, std::size_t bytes, void* to) {
  check(cl_.EnqueueReadBuffer(queue_.get(), from.handle, 1, 0, bytes, to, 0,
                              nullptr, nullptr));
}

void Device::clear(Memory& memory, std::size_t bytes) {
  const cl::Uint zero = 0;
  check(cl_.EnqueueFillBuffer(queue_.get(), memory.handle, &zero, sizeof(zero),
                              0, bytes, 0, nullptr, nullptr));
}

void Device::run(std::size_t groups,
                 std::initializer_list<Argument> arguments) {
  cl::Uint place = 0;
  for (const Argument& argument : arguments) {
    check(cl_.SetKernelArg(kernel_.get(), place++, argument.size,
                           argument.address));
  }
  const cl::Size items = groups * group_size_;
  check(cl_.EnqueueNDRangeKernel(queue_.get(), kernel_.get(), 1, nullptr,
                                 &items, &group_size_, 0, nullptr, nullptr));
  check(cl_.Finish(queue_.get()));
}

}  // namespace cartreg::gpu
