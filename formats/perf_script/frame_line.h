#pragma once

// The sampled addresses, and the fields that perf prints around them.

#include <cstdint>
#include <optional>
#include <string_view>

namespace tconv::perf_script {

// "4005b1 main+0x11 (/bin/app)". All but the address may be absent.
struct FrameLine {
  // Without `has_binaries`, brackets that do not look like a binary belong to the symbol.
  static std::optional<FrameLine> parse(std::string_view line, bool has_binaries = true);

  uint64_t address = 0;
  std::string_view symbol;  // Empty if perf did not know it.
  std::string_view binary;  // Likewise.
  bool is_inlined = false;  // Into the next frame.
  // From the line after it.
  std::string_view file;
  uint32_t line = 0;
};

// Whether it ends in " (/bin/app)", " ([vdso])" or " (inlined)".
bool ends_with_binary(std::string_view line);

// A sample without a chain has its frame on its own line, after any tracepoint's fields, data
// address and weights. These give the text from there on, or none.
std::string_view frame_by_columns(std::string_view rest);
std::string_view frame_by_words(std::string_view rest);

// Cuts off what follows the last frame: registers, branches, instructions, page sizes and so on.
std::string_view without_added_fields(std::string_view text);

// `brstacksym` starts with no blank, so it can be part of the symbol before it.
bool has_branches(std::string_view text);

// A number, an address and a name. A name alone can look like an address, as "add" does.
bool starts_with_two_numbers(std::string_view text);

// Gives `frame` the place on a line such as "  main.c:12". False if it is no such line.
bool add_source_line(std::string_view line, FrameLine& frame);

}  // namespace tconv::perf_script
