#include "ctf/staged_trace.h"

#include <unistd.h>
#include <cstdlib>
#include <filesystem>

#include "base/error.h"

namespace tconv::ctf {

StagedTrace::Folder::Folder() : path(scratch_directory() + "/tconv-ctf-XXXXXX") {
  if (::mkdtemp(path.data()) == nullptr)
    throw_system_error(scratch_directory(), "create a temporary folder in it");
}

StagedTrace::Folder::~Folder() {
  std::error_code error;
  std::filesystem::remove_all(path, error);
}

StagedTrace::StagedTrace(std::string_view metadata, std::span<const Input> channels, size_t zeros) {
  add("metadata", metadata);
  for (const Input& channel : channels) {
    add("channel0_" + std::to_string(copies_.size()),
        std::string(channel.file.bytes().empty() ? 0 : zeros, '\0'), channel.file);
  }
}

void StagedTrace::add(const std::string& name, std::string_view start, const MappedFile& file) {
  constexpr size_t kAtOnce = size_t{4} << 20;
  TemporaryFile& copy = copies_.emplace_back();
  copy.file().write(start);
  const std::string_view rest = as_text(file.bytes());
  for (size_t done = 0; done < rest.size(); done += kAtOnce) {
    copy.file().write(rest.substr(done, kAtOnce));
    file.release(done, done + kAtOnce);
  }
  const std::string link = path() + "/" + name;
  if (::symlink(std::filesystem::absolute(copy.path()).c_str(), link.c_str()) != 0)
    throw_system_error(link, "create it");
}

}  // namespace tconv::ctf
