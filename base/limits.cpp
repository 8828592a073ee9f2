#include "base/limits.h"

#include "base/error.h"

namespace tconv {

void refuse_stack_depth(std::string_view file) {
  throw Error(file, "has a stack deeper than the limit of 100,000 frames");
}

void refuse_name_length(std::string_view file) {
  throw Error(file, "has a name longer than the limit of 1 MiB");
}

}  // namespace tconv
