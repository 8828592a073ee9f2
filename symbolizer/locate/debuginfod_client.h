#pragma once

#include <string>
#include <vector>

#include "base/build_id.h"

namespace tconv {

// Fetches files through elfutils' client library, which also caches them. The library is loaded
// only when it is asked for, as it brings curl and a slow start with it.
class DebuginfodClient {
 public:
  enum class Part : uint8_t { binary, debug_file };
  struct Result {
    std::string path;     // Empty if there is none.
    std::string failure;  // Empty too, if the servers simply do not have it.
  };

  // Throws Error if the library is not installed. It sets the environment, which is how the library
  // takes its servers, so no other thread may be at work.
  explicit DebuginfodClient(const std::vector<std::string>& urls);

  const std::string& urls() const { return urls_; }

  // Any thread may fetch.
  Result fetch(const BuildId& id, Part part) const;

 private:
  std::string urls_;
  void* library_;
};

}  // namespace tconv
