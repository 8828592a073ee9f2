#include "analysis/stack_advice.h"

#include <fmt/core.h>

#include <algorithm>

namespace tconv {
namespace {

struct Advice {
  std::string_view copy_stacks;
  std::string_view before_copy_size;
  std::string_view unmapped_address;
  std::string_view record_stacks = "record with -g or --call-graph dwarf";
  std::string_view record_build_ids = "perf record --buildid-mmap saves what is needed to check";
};

Advice advice_for(std::span<const CaptureFacts> captures) {
  const auto all_from = [&](Recorder recorder) {
    return std::ranges::count(captures, recorder, &CaptureFacts::recorder) == std::ssize(captures);
  };
  if (all_from(Recorder::firmware)) {
    return {"record with tconv_ring_stack()", "", "give the file of that code with another --elf",
            "record with tconv_ring_stack(), or log gdb's bt",
            "only a ring that was given the build id can be checked"};
  }
  if (all_from(Recorder::perf_ring)) {
    return {"copy stacks, as the flight recorder's -s does",
            "copy more, as with the flight recorder's -s ",
            "if many, give a copy of the process's /proc/PID/maps with --maps"};
  }
  return {"record with --call-graph dwarf", "record with --call-graph dwarf,",
          "if many, mappings were lost or overwritten; record with a larger -m"};
}

std::string longer_copy(std::span<const CaptureFacts> captures, const Advice& advice) {
  constexpr uint64_t kLongestCopy = 65528;
  constexpr uint64_t kUsualCopy = 8192;
  uint64_t size = 0;
  for (const CaptureFacts& capture : captures)
    size = std::max<uint64_t>(size, capture.stack_copy_size);
  if (size == 0) return "copy more of the stack with each sample";
  if (size >= kLongestCopy / 16 * 15)
    return "perf copies no more than this; build with frame pointers and record with -g";
  return fmt::format("{}{}", advice.before_copy_size,
                     std::clamp(4 * size, kUsualCopy, kLongestCopy));
}

}  // namespace

bool knows_stack_ends(std::span<const CaptureFacts> captures) {
  return std::ranges::count(captures, Recorder::firefox, &CaptureFacts::recorder) == 0;
}

std::string_view build_id_advice(std::span<const CaptureFacts> captures) {
  return advice_for(captures).record_build_ids;
}

std::vector<StackFinding> stack_findings(const Quality& quality,
                                         std::span<const CaptureFacts> captures) {
  const Advice advice = advice_for(captures);
  std::vector<StackFinding> findings = {
      {StackEnd::whole, "whole", 0, "are whole", ""},
      {StackEnd::no_call_graph, "no_call_graph", 0, "were not recorded",
       std::string(advice.record_stacks)},
      {StackEnd::recorded_chain, "recorded_chain", 0, "end before main or a thread's start",
       fmt::format("build all code with -fno-omit-frame-pointer, or {}", advice.copy_stacks)},
      {StackEnd::copy_too_short, "copy_too_short", 0, "were cut by the end of the stack copy",
       longer_copy(captures, advice)},
      {StackEnd::file_missing, "file_missing", 0, "stop in a missing file",
       "give the files that are listed as missing"},
      {StackEnd::no_unwind_rule, "no_unwind_rule", 0, "stop in code with no unwind rule",
       "give its debug file, or build it with -fasynchronous-unwind-tables"},
      {StackEnd::unmapped_address, "unmapped_address", 0,
       "stop at an address with no recorded mapping", std::string(advice.unmapped_address)},
      {StackEnd::too_deep, "too_deep", 0, "are deeper than tconv follows",
       "look for runaway recursion"},
  };
  for (StackFinding& finding : findings) finding.samples = quality.ending(finding.end);
  std::erase_if(findings, [](const StackFinding& each) {
    return each.samples == 0 && each.end != StackEnd::whole;
  });
  std::ranges::stable_sort(findings.begin() + 1, findings.end(), std::greater{},
                           &StackFinding::samples);
  return findings;
}

}  // namespace tconv
