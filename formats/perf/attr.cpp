#include "perf/attr.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/cursor.h"

namespace tconv::perf {
namespace {

constexpr uint32_t kHardware = 0;
constexpr uint32_t kSoftware = 1;

std::string generic_name(const Attr& attr) {
  static constexpr std::array kHardwareNames = {"cycles",
                                                "instructions",
                                                "cache-references",
                                                "cache-misses",
                                                "branches",
                                                "branch-misses",
                                                "bus-cycles",
                                                "stalled-cycles-frontend",
                                                "stalled-cycles-backend",
                                                "ref-cycles"};
  static constexpr std::array kSoftwareNames = {
      "cpu-clock",    "task-clock",   "page-faults",      "context-switches", "cpu-migrations",
      "minor-faults", "major-faults", "alignment-faults", "emulation-faults", "dummy"};
  const auto counter = static_cast<uint32_t>(attr.config);  // The high half can name a PMU.
  if (attr.type == kHardware && counter < kHardwareNames.size()) return kHardwareNames[counter];
  if (attr.type == kSoftware && counter < kSoftwareNames.size()) return kSoftwareNames[counter];
  return fmt::format("event-{}-{:#x}", attr.type, attr.config);
}

}  // namespace

Attr Attr::parse(Bytes bytes, ByteOrder order) {
  Cursor cursor(bytes, order);
  Attr attr;
  attr.type = cursor.u32();
  cursor.skip(4);  // Its size.
  attr.config = cursor.u64();
  attr.period_or_frequency = cursor.u64();
  attr.sample_type = cursor.u64();
  attr.read_format = cursor.u64();
  // C bit-fields fill a word from the top on big-endian machines.
  const auto flag = [flags = cursor.u64(), order](unsigned bit) {
    return (flags >> (order == ByteOrder::big ? 63 - bit : bit) & 1) != 0;
  };
  attr.is_inherited = flag(1);
  attr.excludes_user = flag(4);
  attr.excludes_kernel = flag(5);
  attr.uses_frequency = flag(10);
  attr.sample_id_all = flag(18);
  attr.records_switches = flag(26);
  attr.write_backward = flag(27);
  attr.defers_chains = flag(38);
  cursor.skip(24);  // Wake-up and breakpoint settings.
  attr.branch_sample_type = cursor.u64();
  attr.user_register_mask = cursor.u64();
  attr.user_stack_size = cursor.u32();
  if (const uint32_t clock = cursor.u32(); flag(25)) attr.clock = clock;
  attr.interrupt_register_mask = cursor.u64();
  attr.name = generic_name(attr);
  return attr;
}

std::string Attr::quantity() const {
  if (type != kHardware && type != kSoftware) return name;
  return generic_name(*this) + (excludes_user ? ":k" : "") + (excludes_kernel ? ":u" : "");
}

bool Attr::is_clock() const { return type == kSoftware && config <= 1; }

bool Attr::is_cycles() const { return type == kHardware && static_cast<uint32_t>(config) == 0; }

bool Attr::is_switch() const {
  return (type == kSoftware && config == 3) ||
         (is_tracepoint() && name.starts_with("sched:sched_switch"));
}

uint64_t Attr::default_period() const {
  const uint64_t setting = std::max<uint64_t>(period_or_frequency, 1);
  if (!uses_frequency) return setting;
  return is_clock() ? 1'000'000'000 / setting : 1;
}

}  // namespace tconv::perf
