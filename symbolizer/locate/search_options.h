#pragma once

#include <memory>
#include <string>
#include <vector>

#include "arch/architecture.h"

namespace tconv {

// Where the user says that the target's files are.
struct SearchOptions {
  std::vector<std::string> sysroots;
  std::vector<std::string> debug_dirs;
  std::vector<std::string> vdsos;
  std::string kallsyms;
  std::string vmlinux;
  std::vector<std::string> debuginfod_urls;
  bool wants_dwarf = true;
};

// The machine that made a capture. What the capture does not say is empty.
struct RecordingMachine {
  const Architecture* architecture = nullptr;  // Of its kernel.
  std::string hostname;
  std::string kernel_release;
  std::shared_ptr<const std::string> kallsyms;  // If the capture brings its own.
};

// One place where a file was looked for in vain.
struct SearchAttempt {
  enum class Outcome : uint8_t { absent, unusable, mismatched };

  std::string path;
  Outcome outcome = Outcome::absent;
  std::string reason;  // Follows the path in a sentence. Empty if the file is absent.
};

}  // namespace tconv
