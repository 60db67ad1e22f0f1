// Devices, as R names them: by their rows in `core_devices()`.
#pragma once

#include "core/search/row_source.h"
#include "core/search/settings.h"

namespace cartreg {

// Opens the device of that row, counted from 1, and sends it the sample.
std::unique_ptr<RowStore> device_store(int row, const Sample& sample,
                                       const Settings& settings,
                                       const Workers& workers);

}  // namespace cartreg
