#include "ctf/staged_trace.h"

#include <unistd.h>
#include <cstdlib>
#include <filesystem>

#include "base/error.h"
#include "base/text_lines.h"

namespace tconv::ctf {
namespace {

// The header's type is a struct with a name, or one that is declared in place.
bool has_time_in_header(std::string metadata) {
  constexpr std::string_view kHeader = "event.header:=";
  std::erase_if(metadata, [](char each) { return is_blank(each) || each == '\n'; });
  const size_t found = metadata.find(kHeader);
  if (found == std::string::npos) return false;
  size_t start = found + kHeader.size();
  const size_t end_of_name = metadata.find_first_of("{;", start);
  if (end_of_name != std::string::npos && metadata[end_of_name] == ';')
    start = metadata.find(metadata.substr(start, end_of_name - start) + "{");
  return metadata.find("timestamp;", start) < metadata.find("};", start);
}

}  // namespace

StagedTrace::Folder::Folder() : path(scratch_directory() + "/tconv-ctf-XXXXXX") {
  if (::mkdtemp(path.data()) == nullptr)
    throw_system_error(scratch_directory(), "create a temporary folder in it");
}

StagedTrace::Folder::~Folder() {
  std::error_code error;
  std::filesystem::remove_all(path, error);
}

// A trace without packets, as Zephyr's is, becomes one packet that begins at time zero.
StagedTrace::StagedTrace(const TraceFiles& files) {
  std::string metadata(without_byte_order_mark(as_text(files.metadata.bytes())));
  const auto has = [&](std::string_view word) { return metadata.find(word) != std::string::npos; };
  has_untimed_packets_ = !has("timestamp_begin") && has_time_in_header(metadata);
  std::string packet_start;
  if (has_untimed_packets_ && metadata.starts_with("/*") && !has("packet.context") &&
      !has("packet.header")) {
    metadata.insert(metadata.find("event.header"),
                    "packet.context := struct { integer { size = 64; } timestamp_begin; }; ");
    packet_start.resize(sizeof(uint64_t));
    has_untimed_packets_ = false;
  }
  add("metadata", metadata);
  for (const Input& channel : files.channels) {
    add("channel0_" + std::to_string(copies_.size()),
        channel.file.bytes().empty() ? "" : packet_start, channel.file);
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
