#pragma once

#include "base/input.h"
#include "binary/binary_store.h"
#include "import/import_context.h"

namespace tconv {

struct ImportedCapture {
  Profile profile;
  FilterOffers offers;
};

// The first stage: reads, orders, attributes and unwinds one capture into a raw profile. It shares
// nothing with other imports but the store, so any number can run at once. Throws Error if the
// capture is unusable.
ImportedCapture import_capture(std::span<const Input> capture, const ImportOptions& options,
                               BinaryStore& store, ThreadPool& pool,
                               const std::function<void(double)>& on_progress = nullptr);

// Likewise, for a capture whose importer is known. Its inputs give it a name and labels.
ImportedCapture import_capture(std::span<const Input> capture,
                               const std::function<CaptureFacts(const ImportContext&)>& importer,
                               const ImportOptions& options, BinaryStore& store, ThreadPool& pool,
                               const std::function<void(double)>& on_progress = nullptr);

}  // namespace tconv
