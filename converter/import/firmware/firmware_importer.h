#pragma once

#include "base/input.h"
#include "firmware/recording.h"
#include "import/import_context.h"
#include "profile/capture_facts.h"

namespace tconv {

// Each adds samples to the profile, and throws Error if a file is unusable.
CaptureFacts import_recording(const firmware::Recording& recording, const ImportContext& context);
CaptureFacts import_zephyr_log(const Input& input, const ImportContext& context);

// For a capture of several recordings, each of which becomes a process.
void add_recording(const firmware::Recording& recording, const ImportContext& context,
                   CaptureFacts& facts);

void add_losses(const CaptureFacts& losses, CaptureFacts& facts);

}  // namespace tconv
