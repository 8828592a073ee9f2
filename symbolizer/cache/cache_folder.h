// The cache holds what is the same in every run, and never changes a result. So nothing about it is
// an error: what cannot be read is worked out again, and what cannot be written is not kept.
#pragma once

#include <atomic>
#include <optional>
#include <span>

#include "base/mapped_file.h"
#include "elf/elf_layout.h"
#include "locate/search_options.h"

namespace tconv {

uint64_t cache_checksum(Bytes bytes);

struct CacheEntry {
  bool was_seen = false;  // An earlier run has wanted it. Entries are filled only then.
  MappedFile file;
  Bytes head;  // It has been checked. Empty if the entry is unfilled or damaged.
  Bytes body;  // It is for the head to hold the checksums of its parts. Both are aligned to 8.
};

// One file for each key, which must say all that the content depends on, but for tconv's own build.
// Any thread and any number of processes may use it.
class CacheFolder {
 public:
  explicit CacheFolder(CacheOptions options);

  bool is_on() const { return !options_.folder.empty() && !own_build_.empty(); }
  // The part of a key that stands for a file. Nothing unless a change to it would show there.
  std::optional<std::string> key_of(const ElfFile& file) const;

  // Marks it as seen, and as used now.
  CacheEntry open(const std::string& key) const;
  // The head's size must be a multiple of 8. `title` is for people.
  void store(const std::string& key, std::string title, std::string_view head,
             std::span<const std::string_view> body = {}) const;

  // Takes `bytes` of input from what one run may spend on filling, if that much is left.
  bool take_effort(uint64_t bytes) const;

  struct Listed {
    std::string path;
    uint64_t size = 0;
    int64_t last_used = 0;
  };
  // The most recently used first. Other files in the folder are left alone.
  std::vector<Listed> list() const;
  // Empty if it is not filled.
  static std::string title_of(const Listed& entry);
  // Throws Error if an entry cannot be removed.
  void clear() const;

 private:
  std::string path_of(const std::string& key) const;
  void make_folder() const;
  void mark_seen(const std::string& path) const;
  void trim(uint64_t room) const;

  CacheOptions options_;
  std::string own_build_;
  int64_t started_;
  mutable std::atomic<uint64_t> effort_left_;
};

}  // namespace tconv
