#include "locate/file_finder.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "base/cursor.h"
#include "base/error.h"
#include "locate/file_search.h"
#include "locate/sysroot.h"
#include "locate/this_machine.h"

namespace tconv {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kDebugRoot = "/usr/lib/debug";

void require_directory(const std::string& path, std::string_view option) {
  std::error_code error;
  if (!fs::is_directory(path, error)) {
    throw Error(path, fmt::format("is not a directory (given with {})", option));
  }
}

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
    std::ranges::sort(paths);  // A directory's own order differs from copy to copy.
    for (const std::string& path : paths) {
      try {
        const BuildId id = ElfFile::open(path)->build_id();
        if (!id.empty()) index.emplace(id.comparable(), path);
      } catch (const Error&) {
        continue;  // Such folders hold all sorts of files.
      }
    }
  }
  return index;
}

// Containers have their own host names, and a machine keeps its name when its kernel is updated.
bool may_be_this_machine(const RecordingMachine& machine) {
  return machine.kernel_release.empty() ||
         machine.kernel_release == this_machine::kernel_release() ||
         machine.hostname == this_machine::hostname();
}

// Where a path of the target may be found here.
std::vector<std::string> local_paths(const SearchOptions& options, const std::string& path) {
  if (options.sysroots.empty()) return {path};
  std::vector<std::string> paths;
  paths.reserve(options.sysroots.size());
  for (const std::string& root : options.sysroots) paths.push_back(resolve_in_root(root, path));
  return paths;
}

void search_by_path(const SearchOptions& options, const FileQuery& query, FileSearch& search) {
  if (!query.path.starts_with('/')) return;
  if (options.sysroots.empty() && query.build_id.empty() && !may_be_this_machine(query.machine)) {
    search.skip_path(query.path,
                     "is not used: the capture is from another machine, and has no build id to "
                     "check this one's file by");
    return;
  }
  for (const std::string& path : local_paths(options, query.path)) {
    if (search.binary() == nullptr) search.try_path(path);
  }
}

void search_by_debug_link(const SearchOptions& options, const FileQuery& query,
                          FileSearch& search) {
  if (search.binary() == nullptr || search.is_complete()) return;
  Cursor link(search.binary()->contents(".gnu_debuglink"), search.binary()->target().order);
  const std::string_view name = link.string();
  link.skip(-(name.size() + 1) & 3);
  const uint32_t checksum = link.u32();
  if (!link.ok() || name.empty()) return;
  const std::string folder = fs::path(query.path).parent_path();
  for (const std::string& place : {folder, folder + "/.debug", std::string(kDebugRoot) + folder}) {
    for (const std::string& path : local_paths(options, fmt::format("{}/{}", place, name))) {
      search.try_path(path, checksum);
    }
  }
  for (const std::string& directory : options.debug_dirs) {
    search.try_path(resolve_in_root(directory, name), checksum);
    search.try_path(resolve_in_root(directory, fmt::format("{}/{}", folder, name)), checksum);
  }
}

void search_vdso(const std::vector<ElfFilePtr>& given, const FileQuery& query, FileSearch& search) {
  std::vector<ElfFilePtr> candidates = given;
  // Without a build id, only the very same kernel has the same vdso.
  if (!query.build_id.empty() || (query.machine.kernel_release == this_machine::kernel_release() &&
                                  query.machine.hostname == this_machine::hostname())) {
    const ElfFilePtr own = this_machine::vdso();
    if (own && (query.build_id.empty() || query.build_id.matches(own->build_id()))) {
      candidates.push_back(own);
    }
  }
  for (const ElfFilePtr& file : candidates) {
    if (search.binary() == nullptr && file->target().word_size == query.vdso_word_size) {
      search.try_file(file);
    }
  }
}

}  // namespace

FileFinder::FileFinder(SearchOptions options) : options_(std::move(options)) {
  for (const std::string& directory : options_.debug_dirs) {
    require_directory(directory, "--debug-dir");
    stores_.push_back(directory);
  }
  for (const std::string& root : options_.sysroots) require_directory(root, "--sysroot");
  stores_.emplace_back(kDebugRoot);
  for (const std::string& path : options_.vdsos) vdsos_.push_back(ElfFile::open(path));
}

std::vector<std::string> FileFinder::stored_paths(const BuildId& id,
                                                  std::span<const std::string_view> endings) const {
  std::vector<std::string> paths;
  if (id.empty()) return paths;
  for (const std::string_view ending : endings) {
    const std::string name =
        fmt::format("/.build-id/{}/{}{}", id.hex().substr(0, 2), id.hex().substr(2), ending);
    for (const std::string& root : options_.sysroots) {
      paths.push_back(resolve_in_root(root, std::string(kDebugRoot) + name));
    }
    for (const std::string& store : stores_) paths.push_back(store + name);
  }
  return paths;
}

std::vector<std::string> FileFinder::indexed_paths(const BuildId& id) const {
  std::vector<std::string> paths;
  if (id.empty()) return paths;
  const auto& index = index_.get([this] { return index_by_build_id(options_.debug_dirs); });
  const auto [first, end] = index.equal_range(id.comparable());
  for (auto entry = first; entry != end; ++entry) paths.push_back(entry->second);
  return paths;
}

FoundFiles FileFinder::find(const FileQuery& query) const {
  static constexpr std::array<std::string_view, 2> kEndings = {".debug", ""};
  FileSearch search(query);
  if (query.vdso_word_size != 0) {
    search_vdso(vdsos_, query, search);
  } else {
    search_by_path(options_, query, search);
  }
  for (const std::string& path : stored_paths(search.build_id(), kEndings)) search.try_path(path);
  search_by_debug_link(options_, query, search);
  if (!search.is_complete()) {
    for (const std::string& path : indexed_paths(search.build_id())) search.try_path(path);
  }
  return search.finish();
}

}  // namespace tconv
