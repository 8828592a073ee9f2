#include "base/error.h"

#include <fmt/format.h>

#include <cerrno>
#include <system_error>

namespace tconv {

Error::Error(std::string_view file, std::string_view cause)
    : std::runtime_error(fmt::format("{}: {}", file, cause)), file_(file), cause_(cause) {}

void throw_if_out_of_resources(int number, std::string_view file, std::string_view action) {
  const bool lacks_files = number == EMFILE || number == ENFILE;
  if (!lacks_files && number != ENOMEM && number != ENOSPC && number != EDQUOT) return;
  throw OutOfResources(fmt::format("{}: cannot {}: {}{}", file, action,
                                   std::generic_category().message(number),
                                   lacks_files ? "; raise `ulimit -n`, or lower --jobs" : ""));
}

void throw_system_error(std::string_view file, std::string_view action) {
  const int number = errno;
  throw_if_out_of_resources(number, file, action);
  throw Error(file, fmt::format("cannot {}: {}", action, std::generic_category().message(number)));
}

}  // namespace tconv
