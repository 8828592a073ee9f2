#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace tconv {

// A file that cannot be used at all. The message reads "FILE: cause".
class Error : public std::runtime_error {
 public:
  Error(std::string_view file, std::string_view cause);

  const std::string& file() const { return file_; }
  const std::string& cause() const { return cause_; }

 private:
  std::string file_;
  std::string cause_;
};

// Throws "FILE: cannot ACTION: what errno says".
[[noreturn]] void throw_system_error(std::string_view file, std::string_view action);

}  // namespace tconv
