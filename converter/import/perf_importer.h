#pragma once

#include "base/input.h"
#include "import/capture_facts.h"
#include "import/import_context.h"

namespace tconv {

// Adds a perf.data file's samples to the profile. Throws Error if the file is unusable.
CaptureFacts import_perf_data(const Input& input, const ImportContext& context);

}  // namespace tconv
