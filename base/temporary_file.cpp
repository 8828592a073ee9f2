#include "base/temporary_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "base/error.h"

namespace tconv {
namespace {

// A signal handler can take no lock, so live paths are kept in plain atomic slots.
std::array<std::atomic<const char*>, 256> live_paths;

void replace_live_path(const char* old_path, const char* new_path) {
  for (auto& slot : live_paths) {
    const char* expected = old_path;
    if (slot.compare_exchange_strong(expected, new_path)) return;
  }
}

std::string scratch_directory() {
  const char* chosen = std::getenv("TMPDIR");
  return chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
}

}  // namespace

TemporaryFile::TemporaryFile(const std::string& directory, const std::string& shown_name,
                             unsigned mode) {
  static std::atomic<unsigned> serial;
  // Not mkstemp: its mode 0600 would outlive the rename, where users expect their umask.
  int descriptor = -1;
  do {
    path_ = fmt::format("{}/.tconv-{}-{}.tmp", directory, ::getpid(), serial++);
    descriptor = ::open(path_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  } while (descriptor < 0 && errno == EEXIST);
  if (descriptor < 0) throw_system_error(shown_name, "create it");
  file_ = File(descriptor, shown_name);
  replace_live_path(nullptr, path_.c_str());
}

TemporaryFile::TemporaryFile()
    : TemporaryFile(scratch_directory(),
                    fmt::format("a temporary file in {} (set by TMPDIR)", scratch_directory()),
                    0600) {}

TemporaryFile::~TemporaryFile() {
  ::unlink(path_.c_str());
  replace_live_path(path_.c_str(), nullptr);
}

void TemporaryFile::rename_to(const std::string& path) {
  if (std::rename(path_.c_str(), path.c_str()) != 0) throw_system_error(path, "replace it");
}

void remove_temporary_files() noexcept {
  for (const auto& slot : live_paths) {
    if (const char* path = slot.load()) ::unlink(path);
  }
}

}  // namespace tconv
