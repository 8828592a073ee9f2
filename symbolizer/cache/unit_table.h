#pragma once

#include <span>

#include "dwarf/inline_chains.h"

namespace tconv {

// The inline chains at all addresses of one DWARF unit. Each range of addresses has a node of a
// tree of frames, so chains share their outer parts.
class UnitTable {
 public:
  // Each chain holds from its start up to the next.
  static std::string encode(std::span<const uint64_t> starts,
                            std::span<const std::vector<SourceFrame>> chains);

  // `bytes` must be what encode() gave, and outlive the chains.
  UnitTable(Bytes bytes, SourceStorage& storage);

  std::vector<SourceFrame> chain_at(uint64_t address);

 private:
  static constexpr uint32_t kNone = UINT32_MAX;

  // Texts are offsets among the strings.
  struct Node {
    uint32_t caller;
    uint32_t function;
    uint32_t file;
    uint32_t line;
    uint32_t discriminator;

    bool operator==(const Node&) const = default;
    uint64_t hash() const;
  };
  struct Function {
    uint32_t linkage_name;
    uint32_t name;
    uint32_t outer_linkage_name;
    uint32_t scopes;
    uint32_t start_line;
  };
  class Encoder;

  std::string_view text(uint32_t offset) const;
  const SourceFunction* function(uint32_t number);

  std::span<const uint64_t> starts_;
  std::span<const uint32_t> innermost_;
  std::span<const Node> nodes_;
  std::span<const Function> functions_;
  std::span<const char> strings_;
  SourceStorage& storage_;
  std::vector<const SourceFunction*> made_;
};

}  // namespace tconv
