#include "locate/sysroot.h"

#include <deque>
#include <filesystem>

namespace tconv {

namespace fs = std::filesystem;

std::string resolve_in_root(const std::string& root, std::string_view path) {
  constexpr int kMostLinks = 40;
  const fs::path wanted = fs::path(path).relative_path();
  std::deque<fs::path> parts(wanted.begin(), wanted.end());
  fs::path inside;
  int links = 0;
  while (!parts.empty()) {
    const fs::path part = std::move(parts.front());
    parts.pop_front();
    if (part == "..") inside = inside.parent_path();
    if (part == ".." || part == "." || part.empty()) continue;
    std::error_code error;
    const fs::path target = fs::read_symlink(root / inside / part, error);
    if (error) {
      inside /= part;
      continue;
    }
    if (++links > kMostLinks) return root;
    if (target.is_absolute()) inside.clear();
    const fs::path rest = target.relative_path();
    parts.insert(parts.begin(), rest.begin(), rest.end());
  }
  return root / inside;
}

}  // namespace tconv
