#pragma once

#include <string>
#include <string_view>

#include "base/input.h"

namespace tconv::test {

// A directory that is removed with all that it holds.
class ScratchDirectory {
 public:
  ScratchDirectory();
  ScratchDirectory(const ScratchDirectory&) = delete;
  ScratchDirectory& operator=(const ScratchDirectory&) = delete;
  ~ScratchDirectory();

  const std::string& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ + "/" + name; }

  // Makes the folders on the way too, and returns the file's path.
  std::string write(const std::string& name, std::string_view content) const;
  size_t entry_count() const;

 private:
  std::string path_;
};

// scripts/fuzz starts from what the tests build.
void keep_as_seed(std::string_view bytes);

// An input called "test.data".
Input input_of(std::string_view bytes);

}  // namespace tconv::test
