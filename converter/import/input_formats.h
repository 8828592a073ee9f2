#pragma once

#include "base/input.h"
#include "import/import_context.h"

namespace tconv {

// Several of one of these kinds can be one capture. Any other input is one by itself.
bool is_perf_ring(const Input& input);
bool is_ring_dump(const Input& input);

// Recognises a capture by its content, and runs its importer. Throws Error if it is unusable.
CaptureFacts run_importer(std::span<const Input> capture, const ImportContext& context);

// For people: all that can be read.
std::string input_kinds();

}  // namespace tconv
