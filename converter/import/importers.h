#pragma once

#include "base/input.h"
#include "import/capture_facts.h"
#include "import/import_context.h"

namespace tconv {

// Recognises a capture by its content and adds it to the profile. Throws Error if it is unusable.
CaptureFacts import_capture(const Input& input, const ImportContext& context);

}  // namespace tconv
