#pragma once

#include "extension.pb.h"
#include "profile/capture_facts.h"

namespace tconv::pprof {

using StoredDiagnostics = google::protobuf::RepeatedPtrField<stored::Diagnostic>;

void store_diagnostics(const Diagnostics& diagnostics, StoredDiagnostics& messages);
Diagnostics restore_diagnostics(const StoredDiagnostics& messages);

void store_capture(const CaptureFacts& capture, stored::Capture& message);
CaptureFacts restore_capture(const stored::Capture& message);

}  // namespace tconv::pprof
