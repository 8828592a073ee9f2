#pragma once

#include <string>

#include "base/file.h"

namespace tconv {

// A new file that is removed again, unless it is given its final name first.
class TemporaryFile {
 public:
  // Errors call the file `shown_name`.
  TemporaryFile(const std::string& directory, const std::string& shown_name, unsigned mode);
  // A private file in $TMPDIR, or /tmp.
  TemporaryFile();
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile();

  File& file() { return file_; }
  const File& file() const { return file_; }
  const std::string& path() const { return path_; }

  void rename_to(const std::string& path);

 private:
  std::string path_;
  File file_;
};

// Removes every temporary file that exists. Safe to call from a signal handler.
void remove_temporary_files() noexcept;

}  // namespace tconv
