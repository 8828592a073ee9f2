#pragma once

#include "firmware/recording.h"
#include "firmware/ring_image.h"

namespace tconv::firmware {

// What is known of one ring during one run of the firmware.
struct RingRun {
  std::vector<RingImage> stretches;  // At least one. In order, with records lost between them.
  // Of what came before each stretch.
  uint64_t torn_records = 0;
  uint64_t overwritten_bytes = 0;  // While the dump was being read.
};

Recording read_run(const RingRun& run);

}  // namespace tconv::firmware
