#pragma once

#include <map>
#include <string>
#include <vector>

namespace tconv {

// The files under some folders, which are listed when they are first needed.
class SourceTree {
 public:
  // Throws Error if one is not a directory.
  explicit SourceTree(std::vector<std::string> folders);

  struct Match {
    std::string path;
    size_t parts = 0;        // How many, at its end, are those of the recorded path.
    bool is_at_top = false;  // It lies in one of the folders itself.
  };
  // Those of that name, the most similar first. No link leads out of the folders.
  std::vector<Match> matches_of(std::string_view recorded_path);

 private:
  void list_files();

  std::vector<std::string> folders_;
  bool is_listed_ = false;
  std::multimap<std::string, std::string, std::less<>> by_name_;
};

}  // namespace tconv
