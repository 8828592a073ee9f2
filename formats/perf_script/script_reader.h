#pragma once

#include <functional>
#include <span>

#include "base/input.h"
#include "perf_script/script_lines.h"

namespace tconv::perf_script {

bool is_script(Bytes bytes);

// Gives each sample, its frames leaf first. Returns the number of lines that made no sense.
uint64_t read_script(const Input& input,
                     const std::function<void(const HeadLine&, std::span<const FrameLine>)>& visit);

}  // namespace tconv::perf_script
