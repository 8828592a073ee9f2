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

// This machine has run out of open files, memory or disk. It is no Error, since the file is not at
// fault: whoever passes over unusable files must not pass over this.
class OutOfResources : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Throws OutOfResources if that is what the error number means.
void throw_if_out_of_resources(int number, std::string_view file, std::string_view action);

// Throws "FILE: cannot ACTION: what errno says", as one of the two above.
[[noreturn]] void throw_system_error(std::string_view file, std::string_view action);

}  // namespace tconv
