#pragma once

#include <map>

#include "base/lazy.h"
#include "elf/elf_file.h"
#include "locate/search_options.h"

namespace tconv {

struct FileQuery {
  std::string path;  // On the target.
  BuildId build_id;
  RecordingMachine machine;
  unsigned vdso_word_size = 0;  // Not zero asks for the vdso of processes with that word size.
};

struct FoundFiles {
  ElfFilePtr binary;
  ElfFilePtr debug;  // The best source of DWARF, or else of symbols. It may be the binary.
  std::vector<SearchAttempt> attempts;
};

// Finds a binary and its debug file. A file with another build id is never used. Any thread may
// search.
class FileFinder {
 public:
  // Throws Error if something that the options name is not there.
  explicit FileFinder(SearchOptions options);

  const SearchOptions& options() const { return options_; }

  FoundFiles find(const FileQuery& query) const;

  // The paths at which stores with a .build-id folder would keep that id, each followed by one of
  // `endings`.
  std::vector<std::string> stored_paths(const BuildId& id,
                                        std::span<const std::string_view> endings) const;

  // The ELF files anywhere under the debug directories that have that id.
  std::vector<std::string> indexed_paths(const BuildId& id) const;

 private:
  SearchOptions options_;
  std::vector<std::string> stores_;
  std::vector<ElfFilePtr> vdsos_;
  Lazy<std::multimap<std::string, std::string>> index_;
};

}  // namespace tconv
