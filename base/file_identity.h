#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>

namespace tconv {

// What tells a file from another at the same path. Zero stands for unknown.
struct FileIdentity {
  static std::optional<FileIdentity> of(const std::string& path);

  uint32_t device_major = 0;
  uint32_t device_minor = 0;
  uint64_t inode = 0;
  uint32_t generation = 0;  // File systems reuse inode numbers at once.

  // Only on one device can that be told: through an overlay, a file has two identities.
  bool is_other_than(const FileIdentity& other) const;

  auto operator<=>(const FileIdentity&) const = default;
};

}  // namespace tconv
