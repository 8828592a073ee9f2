#include "base/error.h"

#include <fmt/core.h>

#include <cerrno>
#include <system_error>

namespace tconv {

Error::Error(std::string_view file, std::string_view cause)
    : std::runtime_error(fmt::format("{}: {}", file, cause)), file_(file), cause_(cause) {}

void throw_system_error(std::string_view file, std::string_view action) {
  const std::string reason = std::generic_category().message(errno);
  throw Error(file, fmt::format("cannot {}: {}", action, reason));
}

}  // namespace tconv
