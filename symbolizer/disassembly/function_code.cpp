#include "disassembly/function_code.h"

#include <set>

namespace tconv {

std::vector<Instruction> disassemble(const Code& code, uint64_t start, uint64_t end,
                                     Disassembler& disassembler) {
  const CodeView view = code.code_around({start});
  if (view.at(start, 1).empty()) return {};
  end = std::min(end, view.start + view.bytes.size());
  const SymbolTable::Symbol* function = code.function_at({start});
  const bool is_thumb = function != nullptr && function->has_mode_bit;
  std::set<uint64_t> literals;  // For files that have no mapping symbols to tell.
  std::vector<Instruction> listing;
  for (uint64_t at = start; at < end; at += listing.back().size) {
    const Content content = code.content_at({at});
    if (content == Content::data || (content == Content::unknown && literals.contains(at))) {
      uint64_t size = std::min<uint64_t>(4 - at % 4, end - at);
      while (size > 1 && code.content_at({at + size - 1}) != content) --size;
      listing.push_back(data_at(view, at, size));
      continue;
    }
    listing.push_back(disassembler.decode(
        view, at, content == Content::unknown ? is_thumb : content == Content::code_with_mode_bit));
    if (const std::optional<uint64_t> literal = listing.back().literal) {
      literals.insert(*literal);
      if (listing.back().text.starts_with("vldr d")) literals.insert(*literal + 4);
    }
  }
  return listing;
}

}  // namespace tconv
