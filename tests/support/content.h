#pragma once

#include "profile/profile.h"

namespace tconv::test {

// All that a profile says, with every id spelled out, so that the order of its rows does not
// matter.
struct Content {
  explicit Content(const Profile& profile);

  std::vector<BinaryIdentity> binaries;  // Sorted. Lines refer to them by position.
  std::vector<CaptureFacts> captures;    // By name.
  Diagnostics diagnostics;               // Sorted.
  std::vector<std::string> lines;        // Sorted.
};

}  // namespace tconv::test
