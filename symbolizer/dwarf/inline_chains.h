#pragma once

#include <deque>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/thread_pool.h"
#include "elf/elf_layout.h"

namespace tconv {

// A function as DWARF describes it.
struct SourceFunction {
  std::string_view linkage_name;
  std::string_view name;
  // Without a mangled name, the full name is the enclosing function's, if there is one, then
  // `scopes` ("::{lambda}::", "ns::Class::"), then `name`.
  std::string_view outer_linkage_name;
  std::string scopes;
  uint32_t start_line = 0;
};

struct SourceFrame {
  const SourceFunction* function = nullptr;  // Null if only the line is known.
  std::string_view file;
  uint32_t line = 0;
  uint32_t discriminator = 0;

  bool operator==(const SourceFrame&) const = default;
};

// Owns what SourceFrames point to, apart from the debug file itself.
struct SourceStorage {
  std::deque<SourceFunction> functions;
  std::deque<std::string> files;
};

// Where a binary's DWARF is.
struct DwarfSources {
  const ElfFile* file = nullptr;
  const ElfFile* supplement = nullptr;  // The file to which dwz moved shared DWARF.
  std::string package_path;             // Where its .dwp would be.
  // Returns the candidates for the .dwo or .dwp recorded at `path`. Called on any thread.
  std::function<std::vector<ElfFilePtr>(const std::string& path)> find_split;
};

struct DwarfFindings {
  bool damaged = false;                           // Some of the DWARF could not be read.
  std::map<std::string, ElfFilePtr> split_files;  // The files used, by recorded path.
  std::set<std::string> missing_split_files;
};

struct InlineChains {
  // For each address, its function and then the functions inlined into it. Empty if unknown.
  std::vector<std::vector<SourceFrame>> chains;
  std::deque<SourceStorage> storage;
  DwarfFindings findings;
};

// The sections that find_inline_chains() reads, the largest first.
std::span<const std::string_view> dwarf_section_names();

// Looks up sorted link addresses. Each unit that contains one is read once, units in parallel.
InlineChains find_inline_chains(const DwarfSources& sources, std::span<const uint64_t> addresses,
                                ThreadPool& pool);

}  // namespace tconv
