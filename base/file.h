#pragma once

#include <string>
#include <utility>

#include "base/bytes.h"

namespace tconv {

// An open file descriptor. Every failure throws an Error that gives `name`.
class File {
 public:
  File() = default;
  File(int descriptor, std::string name) : descriptor_(descriptor), name_(std::move(name)) {}
  File(File&& other) noexcept { *this = std::move(other); }
  File& operator=(File&& other) noexcept;
  ~File();

  static File open_to_read(const std::string& path);

  int descriptor() const { return descriptor_; }

  // Returns how many bytes were read: zero at the end.
  size_t read(std::span<char> into);
  void read_at(uint64_t offset, std::span<std::byte> into) const;
  void write(std::string_view data);
  // Adds zeros to the end, without taking room on the disk.
  void add_hole(size_t size);

  // Some file systems report a full disk only here.
  void close();

 private:
  int descriptor_ = -1;
  std::string name_;
};

// Reads to the end, so it suits pipes and /proc, whose sizes say nothing.
std::string read_file(const std::string& path);

}  // namespace tconv
