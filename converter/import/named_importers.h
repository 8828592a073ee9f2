#pragma once

#include "base/input.h"
#include "import/import_context.h"
#include "profile/capture_facts.h"

namespace tconv {

// For what other tools have named already. Each adds samples to the profile, and throws Error if
// the file is unusable.
CaptureFacts import_perf_script(const Input& input, const ImportContext& context);
CaptureFacts import_pprof(const Input& input, const ImportContext& context);
CaptureFacts import_folded(const Input& input, const ImportContext& context);

}  // namespace tconv
