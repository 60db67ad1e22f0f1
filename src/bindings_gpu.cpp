#include "bindings_gpu.h"

#include <Rcpp.h>

#include "core/source/gpu/device_sums.h"
#include "core/source/memory/memory_rows.h"

using Rcpp::Named;

std::unique_ptr<cartreg::RowStore> cartreg::device_store(
    int row, const Sample& sample, const Settings& settings,
    const Workers& workers) {
  const std::vector<gpu::DeviceInfo> devices = gpu::list_devices();
  if (static_cast<std::size_t>(row) > devices.size())
    throw gpu::Failure("The device is no longer there.");
  return std::make_unique<MemoryStore>(sample, settings, workers,
                                       gpu::accelerator(devices[row - 1]));
}

// [[Rcpp::export(rng = false)]]
void core_close_device() { cartreg::gpu::close_device(); }

// [[Rcpp::export(rng = false)]]
Rcpp::List core_devices() {
  std::vector<std::string> names;
  std::vector<std::string> types;
  std::vector<double> memory;
  std::vector<std::string> lacks;
  for (const auto& device : cartreg::gpu::list_devices()) {
    names.push_back(device.name);
    types.push_back(device.type);
    memory.push_back(static_cast<double>(device.memory));
    lacks.push_back(device.lacks);
  }
  return Rcpp::List::create(Named("name") = names, Named("type") = types,
                            Named("memory") = memory, Named("lacks") = lacks);
}
