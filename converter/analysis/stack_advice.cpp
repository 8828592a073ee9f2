#include "analysis/stack_advice.h"

#include <fmt/core.h>

#include <algorithm>

namespace tconv {
namespace {

std::string longer_copy(std::span<const CaptureFacts> captures) {
  constexpr uint64_t kLongestCopy = 65528;
  constexpr uint64_t kUsualCopy = 8192;
  uint64_t size = 0;
  for (const CaptureFacts& capture : captures)
    size = std::max<uint64_t>(size, capture.stack_copy_size);
  if (size == 0) return "copy more of the stack with each sample";
  if (size >= kLongestCopy / 16 * 15)
    return "perf copies no more than this; build with frame pointers and record with -g";
  return fmt::format("record with --call-graph dwarf,{}",
                     std::clamp(4 * size, kUsualCopy, kLongestCopy));
}

}  // namespace

std::vector<StackFinding> stack_findings(const Quality& quality,
                                         std::span<const CaptureFacts> captures) {
  std::vector<StackFinding> findings = {
      {StackEnd::whole, "whole", 0, "are whole", ""},
      {StackEnd::no_call_graph, "no_call_graph", 0, "were not recorded",
       "record with -g or --call-graph dwarf"},
      {StackEnd::recorded_chain, "recorded_chain", 0, "end before main or a thread's start",
       "build all code with -fno-omit-frame-pointer, or record with --call-graph dwarf"},
      {StackEnd::copy_too_short, "copy_too_short", 0, "were cut by the end of the stack copy",
       longer_copy(captures)},
      {StackEnd::file_missing, "file_missing", 0, "stop in a missing file",
       "give the files that are listed as missing"},
      {StackEnd::no_unwind_rule, "no_unwind_rule", 0, "stop in code with no unwind rule",
       "give its debug file, or build it with -fasynchronous-unwind-tables"},
      {StackEnd::unmapped_address, "unmapped_address", 0,
       "stop at an address with no recorded mapping",
       "if many, mappings were lost or overwritten; record with a larger -m"},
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
