#pragma once

#include <memory>

#include "base/file.h"
#include "locate/bundle_index.h"

namespace tconv {

struct BundledFile {
  std::string_view bytes;
  std::shared_ptr<const void> owner;
  BuildId build_id;
  std::vector<BundleEntry> served;
};

// A bundle on disk, locked against other writers. It never loses a build that it has.
class BundleFolder {
 public:
  // Throws Error unless `directory` is new, empty or a bundle.
  static void check(const std::string& directory);

  explicit BundleFolder(std::string directory);

  // Puts it at the target's `path`, or in a variant of that if something else is there.
  void add(const std::string& path, const BundledFile& file);
  void add(uint64_t key, const Rewrites& rewrites) { index_.rewrites_by_key[key] = rewrites; }
  // `path` must lie under kBundleCapturesPath, where the name of a file tells its content.
  void add_input_file(const std::string& path, std::string_view content);
  void add(const BundledInput& input);
  void write_index() const;

 private:
  enum class Occupant : uint8_t { none, same_bytes, same_build, other_file, obstacle };

  Occupant occupant_of(const std::string& path, uint32_t variant, const BundledFile& file) const;

  std::string directory_;
  File lock_;
  BundleIndex index_;
};

}  // namespace tconv
