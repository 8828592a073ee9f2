#pragma once

#include <set>

#include "locate/file_finder.h"

namespace tconv {

// Judges the candidates for one query, and keeps the best.
class FileSearch {
 public:
  explicit FileSearch(const FileQuery& query) : query_(query), build_id_(query.build_id) {}

  // The recorded id, or else that of the binary that was found.
  const BuildId& build_id() const { return build_id_; }
  const ElfFile* binary() const { return found_.binary.get(); }
  bool has_dwarf() const { return found_.debug && found_.debug->has_dwarf(); }
  bool is_complete() const { return found_.binary && has_dwarf(); }

  // `checksum` is that of a debug link, which vouches for files without a build id.
  void try_path(const std::string& path, std::optional<uint32_t> checksum = std::nullopt);
  void try_file(const ElfFilePtr& file, std::optional<uint32_t> checksum = std::nullopt);
  void skip_path(const std::string& path, const std::string& reason);

  void warn(std::string message) { found_.warnings.push_back(std::move(message)); }

  FoundFiles finish() { return std::move(found_); }

 private:
  std::string mismatch(const ElfFile& file, std::optional<uint32_t> checksum) const;

  const FileQuery& query_;
  BuildId build_id_;
  std::set<std::string> tried_;
  FoundFiles found_;
};

}  // namespace tconv
