#include "base/input.h"

#include <sys/stat.h>
#include <unistd.h>

#include <vector>

#include "base/error.h"
#include "base/temporary_file.h"
#include "base/unpacking.h"

namespace tconv {
namespace {

constexpr uint64_t kMostUnpackedBytes = uint64_t{256} << 30;

MappedFile drain(File stream) {
  TemporaryFile copy;
  std::vector<char> block(size_t{1} << 20);
  while (const size_t size = stream.read(block)) copy.file().write({block.data(), size});
  return MappedFile(copy.path());
}

Input open_as_is(const std::string& path) {
  if (!is_stream(path)) return {path, MappedFile(path)};
  if (path != "-") return {path, drain(File::open_to_read(path))};
  const std::string name = "standard input";
  if (::isatty(STDIN_FILENO) != 0) throw Error(name, "is a terminal; pipe a capture into tconv");
  return {name, drain(File(::dup(STDIN_FILENO), name))};
}

}  // namespace

bool is_stream(const std::string& path) {
  struct stat status{};
  return path == "-" || (::stat(path.c_str(), &status) == 0 && S_ISFIFO(status.st_mode));
}

Input open_input(const std::string& path) {
  Input input = open_as_is(path);
  if (!is_compressed(input.file.bytes())) return input;
  TemporaryFile copy;
  uint64_t size = 0;
  input.packing_is_damaged = !unpack_stream(input.file.bytes(), [&](std::string_view piece) {
    size += piece.size();
    if (size > kMostUnpackedBytes)
      throw Error(input.name, "unpacks to more than the limit of 256 GiB");
    copy.file().write(piece);
    return true;
  });
  if (size == 0 && input.packing_is_damaged)
    throw Error(input.name, "is compressed, but cannot be unpacked");
  input.file = MappedFile(copy.path());
  return input;
}

}  // namespace tconv
