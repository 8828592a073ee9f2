#include "base/input.h"

#include <sys/stat.h>
#include <unistd.h>

#include <vector>

#include "base/error.h"
#include "base/temporary_file.h"

namespace tconv {
namespace {

MappedFile drain(File stream) {
  TemporaryFile copy;
  std::vector<char> block(size_t{1} << 20);
  while (const size_t size = stream.read(block)) copy.file().write({block.data(), size});
  return MappedFile(copy.path());
}

}  // namespace

bool is_stream(const std::string& path) {
  struct stat status{};
  return path == "-" || (::stat(path.c_str(), &status) == 0 && S_ISFIFO(status.st_mode));
}

Input open_input(const std::string& path) {
  if (!is_stream(path)) return {path, MappedFile(path)};
  if (path != "-") return {path, drain(File::open_to_read(path))};
  const std::string name = "standard input";
  if (::isatty(STDIN_FILENO) != 0) throw Error(name, "is a terminal; pipe a capture into tconv");
  return {name, drain(File(::dup(STDIN_FILENO), name))};
}

}  // namespace tconv
