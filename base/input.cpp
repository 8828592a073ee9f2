#include "base/input.h"

#include <sys/stat.h>
#include <unistd.h>

#include <fmt/format.h>
#include <algorithm>
#include <filesystem>
#include <vector>

#include "base/error.h"
#include "base/temporary_file.h"
#include "base/text_file.h"
#include "base/unpacking.h"

namespace tconv {
namespace {

constexpr uint64_t kGibibyte = uint64_t{1} << 30;

MappedFile drain(File stream) {
  TemporaryFile copy;
  std::vector<char> block(size_t{1} << 20);
  while (const size_t size = stream.read(block)) copy.file().write({block.data(), size});
  return MappedFile(copy.path());
}

Input open_as_is(const std::string& path) {
  std::error_code error;
  if (const std::string data = data_file_in(path); std::filesystem::is_regular_file(data, error))
    return {path, MappedFile(data), path};
  if (!is_stream(path))
    return {path, MappedFile(path),
            (std::filesystem::path(".") / path).parent_path().lexically_normal()};
  if (path != "-") return {path, drain(File::open_to_read(path))};
  const std::string name = kStandardInputName;
  if (::isatty(STDIN_FILENO) != 0) throw Error(name, "is a terminal; pipe a capture into tconv");
  File stream(::dup(STDIN_FILENO), name);
  if (stream.descriptor() < 0) throw_system_error(name, "read it");
  return {name, drain(std::move(stream))};
}

// A dump of a 32-bit machine's memory may be nearly all zeros, and pack to almost nothing.
void unpack_input(Input& input) {
  const uint64_t limit =
      std::clamp(10'000 * uint64_t{input.file.bytes().size()}, 4 * kGibibyte, 256 * kGibibyte);
  TemporaryFile copy;
  uint64_t size = 0;
  input.packing_is_damaged = !unpack_stream(input.file.bytes(), [&](std::string_view piece) {
    size += piece.size();
    if (size > limit) {
      throw Error(input.name, fmt::format("unpacks to more than {} GiB, the limit for its size; if "
                                          "that is right, unpack it first",
                                          limit / kGibibyte));
    }
    const bool all_zeros =
        piece.starts_with('\0') && piece.substr(1) == piece.substr(0, piece.size() - 1);
    all_zeros ? copy.file().add_hole(piece.size()) : copy.file().write(piece);
    return true;
  });
  if (size == 0 && input.packing_is_damaged)
    throw Error(input.name, "is compressed, but cannot be unpacked");
  input.file = MappedFile(copy.path());
}

}  // namespace

bool is_stream(const std::string& path) {
  struct stat status{};
  return path == "-" || (::stat(path.c_str(), &status) == 0 && S_ISFIFO(status.st_mode));
}

Input open_input(const std::string& path) {
  Input input = open_as_is(path);
  if (is_compressed(input.file.bytes())) unpack_input(input);
  if (const std::optional<std::string> text = from_utf16(input.file.bytes())) {
    TemporaryFile copy;
    copy.file().write(*text);
    input.file = MappedFile(copy.path());
  }
  return input;
}

}  // namespace tconv
