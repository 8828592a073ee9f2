#pragma once

#include "firmware/ring_run.h"

namespace tconv::firmware {

// Keeps of a dumped ring the records that can be trusted. It then begins with one of those, and
// what is damaged between them is zeros. `is_missing` is empty, or has for each byte of the cells
// whether the dump lacks it.
RingRun salvage(RingImage image, std::string_view is_missing);

}  // namespace tconv::firmware
