// Devices, as R names them: by their rows in `core_devices()`.
#pragma once

#include "core/search/row_source.h"
#include "core/search/settings.h"

namespace cartreg {

// A store whose large nodes are summed on the device of that row, from 1.
std::unique_ptr<RowStore> device_store(int row, const Sample& sample,
                                       const Settings& settings,
                                       const Workers& workers);

}  // namespace cartreg
