#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tconv {

// It decides what advice is of use. Firefox walks its own stacks, and does not say if they are
// whole.
enum class Recorder : uint8_t { perf, perf_ring, firmware, firefox };

// What there is to say about a capture besides its samples.
struct CaptureFacts {
  std::string name;
  Recorder recorder = Recorder::perf;
  std::string architecture;
  std::string hostname;
  std::string kernel_release;
  uint32_t stack_copy_size = 0;
  // The profile's threads before this one are its own or an earlier capture's.
  uint32_t threads_end = 0;

  // While recording.
  uint64_t lost_records = 0;
  uint64_t lost_samples = 0;
  uint64_t throttlings = 0;
  uint64_t dropped_by_firmware = 0;
  uint64_t torn_records = 0;  // At the ends of a ring, which is normal.

  // While reading.
  bool packing_is_damaged = false;
  bool unfinished = false;
  uint64_t missing_bytes = 0;
  uint64_t unreadable_bytes = 0;
  uint64_t damaged_features = 0;
  uint64_t damaged_samples = 0;
  uint64_t damaged_records = 0;
  uint64_t late_records = 0;
  uint64_t bad_lines = 0;
  std::vector<std::string> lacks;  // What was needed but not given, or recorded but not read.
  std::vector<std::string> notes;  // Worth knowing, but no fault.

  // One message for each kind of loss or damage, with its cause and what to do.
  std::vector<std::string> losses() const;
};

}  // namespace tconv
