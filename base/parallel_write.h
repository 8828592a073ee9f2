#pragma once

#include <functional>

#include "base/sink.h"
#include "base/thread_pool.h"

namespace tconv {

// Writes `count` rows in order, while the pool's threads encode them. `encode` is given the rows
// [begin, end) and a sink of their own.
void write_in_parallel(size_t count, Sink& sink, ThreadPool& pool,
                       const std::function<void(size_t begin, size_t end, Sink&)>& encode);

}  // namespace tconv
