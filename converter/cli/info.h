#pragma once

#include "base/sink.h"
#include "pipeline/load.h"

namespace tconv::cli {

// What `tconv info` prints: the same facts, for people and for programs.
void write_info_text(const LoadedProfile& loaded, Sink& sink);
void write_info_json(const LoadedProfile& loaded, Sink& sink);

}  // namespace tconv::cli
