#pragma once

#include "base/input.h"
#include "import/capture_facts.h"
#include "import/import_context.h"

namespace tconv {

// Each adds samples to the profile, and throws Error if a file is unusable.
CaptureFacts import_perf_data(const Input& input, const ImportContext& context);

// The rings of one event, such as one for each CPU, are one capture.
CaptureFacts import_perf_rings(std::span<const Input> inputs, const ImportContext& context);

}  // namespace tconv
