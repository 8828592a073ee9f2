#include "base/output_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "base/error.h"

namespace tconv {
namespace {

namespace fs = std::filesystem;

// Renaming onto a symbolic link would replace the link, not the file that it names.
fs::path follow_links(fs::path path) {
  std::error_code error;
  for (int hops = 0; hops < 40 && fs::is_symlink(path, error); ++hops) {
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  return path;
}

File open_to_write(const std::string& path) {
  const int descriptor = ::open(path.c_str(), O_WRONLY | O_TRUNC | O_CLOEXEC);
  if (descriptor < 0) throw_system_error(path, "write it");
  return {descriptor, path};
}

}  // namespace

OutputFile::OutputFile(const std::string& path, Replacing replacing) : replacing_(replacing) {
  if (path == "-" || path == "/dev/stdout") {
    in_place_ = File(::dup(STDOUT_FILENO), "standard output");
    return;
  }
  struct stat older{};
  const bool exists = ::stat(path.c_str(), &older) == 0;
  if (exists && !S_ISREG(older.st_mode)) {
    in_place_ = open_to_write(path);
    return;
  }
  const fs::path target = follow_links(path);
  final_path_ = target;
  temporary_.emplace(target.has_parent_path() ? target.parent_path() : ".", path, 0666);
  if (exists) ::fchmod(file().descriptor(), older.st_mode & 0777);
  if (!exists) replacing_ = Replacing::file;
}

bool OutputFile::is_terminal() const { return ::isatty(in_place_.descriptor()) != 0; }

void OutputFile::finish() {
  Sink::finish();
  file().close();
}

void OutputFile::commit() {
  if (!temporary_) return;
  if (replacing_ == Replacing::file) return temporary_->rename_to(final_path_);
  const std::string content = read_file(temporary_->path());
  File older = open_to_write(final_path_);
  older.write(content);
  older.close();
}

}  // namespace tconv
