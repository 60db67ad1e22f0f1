// Sums buckets on an OpenCL device.
#pragma once

#include "core/source/gpu/device.h"
#include "core/source/memory/accelerator.h"

namespace cartreg::gpu {

// For one fit. The device stays open for the next, unless it has failed.
std::unique_ptr<Accelerator> accelerator(const DeviceInfo& info);

// Closes a device that was left open.
void close_device();

}  // namespace cartreg::gpu
