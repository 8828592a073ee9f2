// A bundle is a plain tree that --sysroot reads. Users keep these: docs/finding-files.md has the
// layout, which every later release must still open.
#pragma once

#include <map>

#include "binary/binary_store.h"

namespace tconv {

// The files that converting some captures needs, by their place in a bundle.
class Bundle {
 public:
  void add(const Binary& binary, const BinaryStore& store, const DwarfFindings& findings);

  // Files that could not be given a place, because another build has it.
  const Diagnostics& diagnostics() const { return diagnostics_; }
  size_t file_count() const { return files_.size(); }
  uint64_t byte_count() const;

  // Throws Error unless `directory` is new, empty or a bundle.
  static void check_destination(const std::string& directory);
  void write(const std::string& directory) const;

 private:
  struct Content {
    std::string_view bytes;
    std::shared_ptr<const void> owner;
  };

  bool try_place(const std::string& path, const Content& content);
  void place(const std::string& path, const ElfFilePtr& file);
  void place(const std::string& path, const std::string& source, const Content& content);
  void add_files(const BinaryIdentity& binary, const LocatedModule& located);
  void add_jit_file(const std::string& path, const origin::Jit& jit);

  std::map<std::string, Content> files_;
  Diagnostics diagnostics_;
};

}  // namespace tconv
