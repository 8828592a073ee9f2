#pragma once

#include "disassembly/disassembler.h"
#include "profile/profile.h"

namespace tconv {

struct PlaceCost {
  SampleTotals own;      // With what is inlined there.
  SampleTotals callees;  // Recursion counts once.

  void operator+=(const PlaceCost& more) {
    own += more.own;
    callees += more.callees;
  }
};

struct AnnotatedLine {
  std::string file;
  uint32_t line = 0;  // Zero for the cost that has none.
  std::optional<std::string> text;
  PlaceCost cost;
};

struct AnnotatedInstruction : Instruction {
  struct Frame {
    std::string function;
    std::string file;
    uint32_t line = 0;

    bool operator==(const Frame&) const = default;
  };

  std::string symbol;  // That it lies in.
  uint64_t symbol_start = 0;
  std::string target_name;   // "parse+0x1c"
  std::vector<Frame> chain;  // The function that holds it, then those inlined into that.
  PlaceCost cost;
};

// One function of one binary, by line and by instruction.
struct Annotation {
  std::string name;
  std::string qualifier;
  std::string binary;
  PlaceCost cost;
  std::vector<AnnotatedLine> lines;
  std::vector<AnnotatedInstruction> instructions;
  std::string build;        // If the profile has several binaries of that name.
  Diagnostics diagnostics;  // They say why either is empty.
};

}  // namespace tconv
