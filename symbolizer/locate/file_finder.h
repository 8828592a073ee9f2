#pragma once

#include "base/file_identity.h"
#include "elf/elf_layout.h"
#include "locate/debug_store.h"
#include "locate/debuginfod_client.h"
#include "locate/search_options.h"
#include "profile/binary.h"

namespace tconv {

struct FileQuery {
  std::string path;  // On the target.
  BuildId build_id;
  RecordingMachine machine;
  unsigned vdso_word_size = 0;  // Not zero asks for the vdso of processes with that word size.
  bool is_kernel = false;
  FileRange mapped;
  FileIdentity identity;
  bool is_deleted = false;
  std::string given;  // The file that the user says it is.
  std::optional<uint32_t> code_checksum;

  auto operator<=>(const FileQuery&) const = default;
};

struct FoundFiles {
  ElfFilePtr binary;
  ElfFilePtr debug;       // The best source of DWARF, or else of symbols. It may be the binary.
  ElfFilePtr supplement;  // What dwz moved out of the debug file.
  uint64_t offset_in_zip = 0;  // Of the binary, if the capture names only the zip file.
  BuildId build_id;            // The recorded one, or else that of what was found.
  bool is_final = false;       // There is nowhere left to look.
  std::vector<SearchAttempt> attempts;
  Diagnostics diagnostics;
};

// How a stripped binary names its debug file.
struct DebugLink {
  std::string_view name;
  uint32_t checksum = 0;
};
std::optional<DebugLink> debug_link_of(const ElfFile& binary);

// Where a sysroot may keep the vdso, which has no path of its own.
std::string vdso_home(unsigned word_size);
// What stands for the path of firmware that no --elf has named.
inline constexpr std::string_view kUnnamedFirmware = "firmware";

// Whether a mapping of that path is of something inside it.
bool is_package(std::string_view path);

class FileSearch;

// Finds a binary and its debug file. A file with another build id is never used. Any thread may
// search.
class FileFinder {
 public:
  // Throws Error if something that the options name is not there.
  explicit FileFinder(SearchOptions options);

  const SearchOptions& options() const { return options_; }

  // Looks no further if the binary is at its own path.
  FoundFiles find_binary(const FileQuery& query) const;
  // Goes on from there, for the best debug file.
  FoundFiles find_all(const FileQuery& query, FoundFiles so_far) const;

  // The file of --elf that stands for one that a profile calls `path`. Empty if there is none.
  std::string given_file(const std::string& path, const BuildId& build_id) const;

  // The files that may be the .dwo or .dwp at `path`. Their units carry ids of their own, which
  // the caller must check.
  std::vector<ElfFilePtr> find_split(const FoundFiles& owner, const std::string& path) const;

  // Where the perf map or jitdump at the target's `path` may be. `folder` is the capture's.
  std::vector<std::string> jit_paths(const std::string& path, const FileIdentity& identity,
                                     const RecordingMachine& machine,
                                     const std::string& folder) const;

  const DebugStore& store() const { return store_; }

 private:
  FoundFiles search_elsewhere(const FileQuery& query, FileSearch& search) const;
  void search_stores(FileSearch& search) const;
  void search_far(FileSearch& search, bool wants_binary) const;
  void add_supplement(FoundFiles& found) const;

  SearchOptions options_;
  DebugStore store_;
  std::vector<ElfFilePtr> vdsos_;
  ElfFilePtr vmlinux_;
  std::optional<DebuginfodClient> debuginfod_;
};

}  // namespace tconv
