#pragma once

#include "disassembly/disassembler.h"
#include "profile/named_call.h"
#include "profile/profile.h"

namespace tconv {

struct PlaceCost {
  SampleTotals own;      // Including code inlined there.
  SampleTotals callees;  // Recursion counts once.
  uint64_t taken = 0;    // How often a conditional branch there was taken.

  void operator+=(const PlaceCost& more) {
    own += more.own;
    callees += more.callees;
    taken += more.taken;
  }
};

using LocationCosts = std::vector<std::pair<LocationId, PlaceCost>>;

struct AnnotatedLine {
  std::string file;
  uint32_t line = 0;  // Zero for cost without a line.
  std::optional<std::string> text;
  PlaceCost cost;
};

struct AnnotatedInstruction : Instruction {
  std::string_view symbol;  // The symbol that contains the instruction.
  uint64_t symbol_start = 0;
  std::string target_name;           // "parse+0x1c"
  std::span<const NamedCall> chain;  // The containing function, then those inlined into it.
  PlaceCost cost;
};

// One function of one binary, by line and by instruction.
struct Annotation {
  std::string name;
  std::string qualifier;
  std::string binary;
  PlaceCost cost;
  std::vector<AnnotatedLine> lines;
  LargeVector<AnnotatedInstruction> instructions;
  std::string build;        // Set if the profile has several binaries of that name.
  Diagnostics diagnostics;  // Why lines or instructions are missing.
};

}  // namespace tconv
