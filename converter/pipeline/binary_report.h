#pragma once

#include "process/image.h"

namespace tconv {

// What was found of one binary.
struct BinaryReport {
  enum class Status : uint8_t {
    found,
    unverified,  // Found by its path; the capture has no build id to check it by.
    missing,
    mismatched,  // Only another build was found.
    no_file,     // Generated code.
  };

  Status status = Status::no_file;
  std::vector<SearchAttempt> attempts;
  std::vector<std::string> warnings;

  bool is_lacking() const { return status == Status::missing || status == Status::mismatched; }
};

BinaryReport report_on(const Image& image);

}  // namespace tconv
