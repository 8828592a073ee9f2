#pragma once

#include "base/input.h"
#include "import/import_context.h"
#include "profile/capture_facts.h"

namespace tconv {

// Each adds samples to the profile, and throws Error if a file is unusable.
CaptureFacts import_perf_data(const Input& input, const ImportContext& context);

// What the files that one `perf record --switch-output` wrote have in common. Nothing for any other
// input. Throws Error if it is unusable.
std::optional<std::string> recording_of_part(const Input& input);

// Such parts are one capture, since the later ones do not say again what was mapped.
CaptureFacts import_perf_parts(std::span<const Input> parts, const ImportContext& context);

// Throws Error if that ring cannot be read, or not together with `first`.
void check_perf_ring(const Input& input, const Input& first, const DumpOptions& options);

// The rings of one event, such as one for each CPU, are one capture. They must have passed that.
CaptureFacts import_perf_rings(std::span<const Input> inputs, const ImportContext& context);

}  // namespace tconv
