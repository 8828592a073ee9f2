// Dumps of a firmware's memory. Those of one run are one capture, in whichever order they come.
#pragma once

#include "base/input.h"
#include "firmware/ring_join.h"
#include "import/import_context.h"

namespace tconv {

struct RingDump {
  Input input;  // Without its bytes.
  std::vector<firmware::RingRun> rings;
  CaptureFacts losses;
};

struct RingCapture {
  std::vector<Input> inputs;
  std::vector<firmware::JoinedRun> runs;
  CaptureFacts losses;
};

bool holds_ring_as_text(Bytes bytes);

// From raw memory or from text. Throws Error if it is unusable.
RingDump read_ring_dump(const Input& input);

std::vector<RingCapture> join_dumps(std::vector<RingDump> dumps);

// Each adds samples to the profile, and throws Error if a file is unusable.
CaptureFacts import_rings(const RingCapture& capture, const ImportContext& context);
CaptureFacts import_ring_dump(const Input& input, const ImportContext& context);
CaptureFacts import_ring_stream(const Input& input, const ImportContext& context);

}  // namespace tconv
