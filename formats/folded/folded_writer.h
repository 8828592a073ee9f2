#pragma once

#include "base/sink.h"
#include "base/thread_pool.h"
#include "profile/profile.h"
#include "profile/write_options.h"

namespace tconv {

// Writes the main event as sorted lines of "thread;root;...;leaf WEIGHT".
void write_folded(const Profile& profile, const WriteOptions& options, Sink& sink,
                  ThreadPool& pool);

// The format has no escapes, so a name must not hold what ends a frame or a line.
std::string as_folded_frame(std::string_view name);

}  // namespace tconv
