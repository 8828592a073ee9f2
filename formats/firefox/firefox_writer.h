#pragma once

#include "base/sink.h"
#include "base/thread_pool.h"
#include "profile/profile.h"
#include "profile/write_options.h"

namespace tconv {

// Writes the main event in the Firefox Profiler's processed format. Needs the profile's timeline.
void write_firefox(const Profile& profile, const WriteOptions& options, Sink& sink,
                   ThreadPool& pool);

}  // namespace tconv
