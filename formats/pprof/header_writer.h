#pragma once

#include "pprof/sample_writer.h"

namespace tconv::pprof {

// Writes the sample types and all else that is no table. Gives the layout its columns.
void write_header(const tconv::Profile& profile, SampleLayout& layout, StringNumbers& text,
                  Sink& sink);

}  // namespace tconv::pprof
