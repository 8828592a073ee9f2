#pragma once

#include "base/input.h"
#include "firmware/recording.h"
#include "import/import_context.h"
#include "profile/capture_facts.h"

namespace tconv {

// Each adds samples to the profile, and throws Error if a file is unusable.
CaptureFacts import_recording(const firmware::Recording& recording, const ImportContext& context);
CaptureFacts import_firmware_image(const Input& input, const ImportContext& context);
CaptureFacts import_zephyr_log(const Input& input, const ImportContext& context);

}  // namespace tconv
