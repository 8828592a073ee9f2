#include "base/limits.h"

#include "base/error.h"

namespace tconv {

void check_stack_depth(std::string_view file, size_t frames) {
  if (frames > kMostFramesInStack)
    throw Error(file, "has a stack deeper than the limit of 100,000 frames");
}

void check_name_length(std::string_view file, std::string_view name) {
  if (name.size() > kLongestName) throw Error(file, "has a name longer than the limit of 1 MiB");
}

}  // namespace tconv
