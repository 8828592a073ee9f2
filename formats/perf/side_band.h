// The records that describe processes rather than sample them. Each parse() gives nothing for a
// record that is too short or makes no sense.
#pragma once

#include "base/build_id.h"
#include "base/file_identity.h"
#include "perf/record.h"

namespace tconv::perf {

struct Mmap {
  // Takes MMAP and MMAP2.
  static std::optional<Mmap> parse(const Record& record);

  int32_t pid = 0;
  uint64_t start = 0;
  uint64_t size = 0;
  uint64_t file_offset = 0;
  bool executable = true;
  BuildId build_id;
  FileIdentity identity;  // In place of the build id.
  std::string_view path;
};

struct Comm {
  static std::optional<Comm> parse(const Record& record);

  int32_t pid = 0;
  int32_t tid = 0;
  bool is_exec = false;
  std::string_view name;
};

struct Fork {
  static std::optional<Fork> parse(const Record& record);

  int32_t pid = 0;
  int32_t parent_pid = 0;
  int32_t tid = 0;
  int32_t parent_tid = 0;
  bool was_running = false;  // perf made the record up for a thread that it found running.
};

// Code that the kernel generated, such as a BPF program.
struct KernelSymbol {
  static std::optional<KernelSymbol> parse(const Record& record);

  uint64_t start = 0;
  uint32_t size = 0;
  bool is_gone = false;
  std::string_view name;
};

struct Lost {
  // Takes LOST and LOST_SAMPLES.
  static std::optional<Lost> parse(const Record& record);

  uint64_t count = 0;
};

}  // namespace tconv::perf
