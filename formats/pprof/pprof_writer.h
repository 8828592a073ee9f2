#pragma once

#include "base/sink.h"
#include "base/thread_pool.h"
#include "profile/profile.h"
#include "profile/write_options.h"

namespace tconv {

// Writes pprof's protocol buffer, not compressed.
void write_pprof(const Profile& profile, const WriteOptions& options, Sink& sink, ThreadPool& pool);

}  // namespace tconv
