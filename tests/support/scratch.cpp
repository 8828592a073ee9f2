#include "support/scratch.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "base/error.h"

namespace tconv::test {

namespace fs = std::filesystem;

ScratchDirectory::ScratchDirectory() : path_(fs::temp_directory_path() / "tconv-test-XXXXXX") {
  if (::mkdtemp(path_.data()) == nullptr) throw_system_error(path_, "create it");
}

ScratchDirectory::~ScratchDirectory() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string ScratchDirectory::write(const std::string& name, std::string_view content) const {
  const fs::path path = *this / name;
  fs::create_directories(path.parent_path());
  std::ofstream(path, std::ios::binary) << content;
  return path;
}

size_t ScratchDirectory::entry_count() const {
  return static_cast<size_t>(std::distance(fs::directory_iterator(path_), {}));
}

void keep_as_seed(std::string_view bytes) {
  if (const char* seeds = std::getenv("TCONV_SEEDS")) {
    std::ofstream(fs::path(seeds) / std::to_string(std::hash<std::string_view>()(bytes)),
                  std::ios::binary)
        << bytes;
  }
}

Input input_of(std::string_view bytes) {
  keep_as_seed(bytes);
  return {"test.data", MappedFile(ScratchDirectory().write("test.data", bytes))};
}

}  // namespace tconv::test
