#include "annotate/source_tree.h"

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/error.h"
#include "base/text.h"

namespace tconv {
namespace {

namespace fs = std::filesystem;

size_t common_parts(const fs::path& left, const fs::path& right) {
  const std::vector<fs::path> first(left.begin(), left.end());
  const std::vector<fs::path> second(right.begin(), right.end());
  return static_cast<size_t>(
      std::mismatch(first.rbegin(), first.rend(), second.rbegin(), second.rend()).first -
      first.rbegin());
}

}  // namespace

SourceTree::SourceTree(std::vector<std::string> folders) : folders_(std::move(folders)) {
  for (std::string& folder : folders_) {
    std::error_code error;
    if (!fs::is_directory(folder, error))
      throw Error(folder, "is not a directory (given with --source-dir)");
    folder = fs::canonical(folder, error) / "";
  }
}

void SourceTree::list_files() {
  std::set<std::string> seen;
  for (const std::string& folder : folders_) {
    std::error_code error;
    fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied,
                                           error);
    for (; !error && entry != fs::recursive_directory_iterator(); entry.increment(error)) {
      const std::string name = entry->path().filename();
      if (name == ".git") entry.disable_recursion_pending();
      std::error_code ignored;
      if (!entry->is_regular_file(ignored)) continue;
      const std::string real =
          entry->is_symlink(ignored) ? fs::canonical(entry->path(), ignored) : entry->path();
      const bool is_inside = std::ranges::any_of(
          folders_, [&real](const std::string& each) { return real.starts_with(each); });
      if (is_inside && seen.insert(entry->path()).second) by_name_.emplace(name, entry->path());
    }
  }
  is_listed_ = true;
}

std::vector<SourceTree::Match> SourceTree::matches_of(std::string_view recorded_path) {
  if (!is_listed_) list_files();
  const fs::path recorded = fs::path(recorded_path).lexically_normal();
  std::vector<Match> matches;
  for (auto [each, end] = by_name_.equal_range(base_name(recorded_path)); each != end; ++each) {
    const std::string folder = fs::path(each->second).parent_path() / "";
    matches.push_back({each->second, common_parts(each->second, recorded),
                       std::ranges::count(folders_, folder) > 0});
  }
  std::ranges::sort(matches, [](const Match& left, const Match& right) {
    return std::tie(right.parts, left.path) < std::tie(left.parts, right.path);
  });
  return matches;
}

}  // namespace tconv
