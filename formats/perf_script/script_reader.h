#pragma once

#include <functional>
#include <span>

#include "base/input.h"
#include "perf_script/script_lines.h"

namespace tconv::perf_script {

bool is_script(Bytes bytes);

struct Losses {
  uint64_t bad_lines = 0;
  uint64_t records = 0;  // By the kernel, if --show-lost-events tells.
};

// Gives each sample, its frames leaf first.
Losses read_script(const Input& input,
                   const std::function<void(const HeadLine&, std::span<const FrameLine>)>& visit);

}  // namespace tconv::perf_script
