#pragma once

#include "base/input.h"
#include "import/capture_facts.h"
#include "import/import_context.h"

namespace tconv {

// Each input is a capture, but all perf rings together are one.
std::vector<std::vector<Input>> group_into_captures(std::span<const Input> inputs);

// Recognises a capture by its content and adds it to the profile. Throws Error if it is unusable.
CaptureFacts import_capture(std::span<const Input> capture, const ImportContext& context);

// For people: all that can be read.
std::string input_kinds();

}  // namespace tconv
