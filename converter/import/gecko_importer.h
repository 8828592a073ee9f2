#pragma once

#include "base/input.h"
#include "import/import_context.h"
#include "profile/capture_facts.h"

namespace tconv {

// Each adds samples to the profile, and throws Error if the file is unusable.
CaptureFacts import_gecko_json(const Input& input, const ImportContext& context);
CaptureFacts import_gecko_chunks(const Input& input, const ImportContext& context);
CaptureFacts import_gecko_core(const Input& input, const ImportContext& context);

}  // namespace tconv
