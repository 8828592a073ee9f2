#include "locate/debug_store.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "base/error.h"
#include "elf/elf_file.h"
#include "locate/sysroot.h"

namespace tconv {
namespace {

namespace fs = std::filesystem;

std::multimap<std::string, std::string> index_by_build_id(const std::vector<std::string>& roots) {
  std::multimap<std::string, std::string> index;
  for (const std::string& root : roots) {
    std::vector<std::string> paths;
    std::error_code error;
    for (fs::recursive_directory_iterator at(root, fs::directory_options::skip_permission_denied,
                                             error);
         at != fs::recursive_directory_iterator(); at.increment(error)) {
      if (at->is_regular_file(error)) paths.push_back(at->path());
    }
    throw_if_out_of_resources(error.value(), root, "search it");
    std::ranges::sort(paths);  // A directory's own order differs from copy to copy.
    for (const std::string& path : paths) {
      const ElfFilePtr file = ElfFile::try_open(path);
      if (file && !file->build_id().empty()) index.emplace(file->build_id().comparable(), path);
    }
  }
  return index;
}

}  // namespace

std::string build_id_path(const BuildId& id) {
  return "/.build-id/" + id.hex().substr(0, 2) + "/" + id.hex().substr(2);
}

DebugStore::DebugStore(const SearchOptions& options) : options_(options) {
  host_stores_ = options.debug_dirs;
  host_stores_.emplace_back(kDebugRoot);
  if (const char* cache = std::getenv("PERF_BUILDID_DIR")) {
    host_stores_.emplace_back(cache);
  } else if (const char* home = std::getenv("HOME")) {
    host_stores_.push_back(std::string(home) + "/.debug");
  }
}

std::vector<std::string> DebugStore::paths(const BuildId& id,
                                           std::span<const std::string_view> endings) const {
  std::vector<std::string> found;
  if (id.empty()) return found;
  for (const std::string_view ending : endings) {
    const std::string name = build_id_path(id).append(ending);
    for (const std::string& root : options_.sysroots) {
      found.push_back(resolve_in_root(root, std::string(kDebugRoot) + name));
      // An unpacked `perf archive` has the folder at its top.
      std::error_code error;
      if (fs::exists(root + "/.build-id", error)) found.push_back(resolve_in_root(root, name));
    }
    for (const std::string& store : host_stores_) found.push_back(store + name);
  }
  return found;
}

std::vector<std::string> DebugStore::scan_for(const BuildId& id) const {
  std::vector<std::string> found;
  if (id.empty()) return found;
  const auto& index = index_.get([this] { return index_by_build_id(options_.debug_dirs); });
  const auto [first, end] = index.equal_range(id.comparable());
  for (auto entry = first; entry != end; ++entry) found.push_back(entry->second);
  return found;
}

}  // namespace tconv
