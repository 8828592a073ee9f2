#include "perf/simpleperf.h"

#include "base/text_lines.h"
#include "file_feature.pb.h"
#include "perf/metadata.h"

namespace tconv::simpleperf {
namespace {

enum Feature : uint8_t { kFiles = 128, kFacts = 129, kNewerFiles = 132 };
enum OwnRecord : uint16_t {
  kKallsyms = 32769,
  kPiece = 32772,
  kEndOfPieces = 32773,
  kEventIds = 32774,
  kTracingData = 32777,
};
using Type = RecordedFile::Type;

Type type_from(uint32_t number) {
  return static_cast<Type>(std::min(number, static_cast<uint32_t>(Type::other)));
}

bool add_file(Cursor entry, Extensions& extensions) {
  const std::string_view path = entry.string();
  RecordedFile file{type_from(entry.u32()), entry.u64()};
  for (uint32_t left = entry.u32(); left > 0 && entry.ok(); --left) {
    file.symbols.push_back({entry.u64(), entry.u32(), std::string(entry.string())});
  }
  if (file.type != Type::dex && entry.remaining() >= 8) file.lowest_offset = entry.u64();
  if (entry.ok()) extensions.files[std::string(path)] = std::move(file);
  return entry.ok();
}

bool add_newer_file(Bytes bytes, Extensions& extensions) {
  FileEntry entry;
  if (bytes.size() > INT32_MAX ||
      !entry.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())))
    return false;
  RecordedFile file{type_from(entry.type()), entry.lowest_address()};
  file.lowest_offset = (file.type == Type::module ? entry.in_module() : entry.in_file()).offset();
  for (const FileEntry::Symbol& symbol : entry.symbol()) {
    file.symbols.push_back({symbol.address(), symbol.size(), symbol.name()});
  }
  extensions.files[entry.path()] = std::move(file);
  return true;
}

// Lines of "name,type,config".
void name_events(std::string_view lines, std::vector<perf::Attr>& attrs) {
  std::map<std::pair<uint64_t, uint64_t>, std::string_view> names;
  for_each_line(lines, [&](std::string_view line) {
    const size_t last = line.rfind(',');
    const size_t first = line.substr(0, last).rfind(',');
    if (first == std::string_view::npos) return;
    const std::optional<uint64_t> type = parse_number(line.substr(first + 1, last - first - 1), 10);
    const std::optional<uint64_t> config = parse_number(line.substr(last + 1), 10);
    if (type && config) names[{*type, *config}] = line.substr(0, first);
  });
  for (perf::Attr& attr : attrs) {
    const auto name = names.find({attr.type, attr.config});
    if (name != names.end()) attr.name = name->second;
  }
}

bool add_whole_record(uint32_t type, Cursor body, perf::Metadata& metadata) {
  if (type == kKallsyms) metadata.kallsyms = as_text(body.take(body.u32()));
  if (type == kTracingData)
    return tracing::read_tracepoints(body.take(body.u32()), metadata.tracepoints);
  for (uint64_t left = type == kEventIds ? body.u64() : 0; left > 0 && body.ok(); --left) {
    const uint64_t attr = body.u64();
    if (attr >= metadata.attrs.size()) return false;
    metadata.attrs[attr].ids.push_back(body.u64());
  }
  return body.ok();
}

}  // namespace

bool add_feature(uint64_t feature, Cursor section, perf::Metadata& metadata) {
  if (feature != kFiles && feature != kFacts && feature != kNewerFiles) return true;
  metadata.android.is_present = true;
  while (!section.at_end()) {
    if (feature == kFacts) {
      const std::string_view key = section.string();
      const std::string_view value = section.string();
      if (key == "event_type_info") name_events(value, metadata.attrs);
      continue;
    }
    const Bytes entry = section.take(section.u32());
    if (!(feature == kFiles ? add_file({entry, section.order()}, metadata.android)
                            : add_newer_file(entry, metadata.android))) {
      return false;
    }
  }
  return section.ok();
}

bool add_record(const perf::Record& record, perf::Metadata& metadata) {
  const auto type = static_cast<uint32_t>(record.type);
  std::string& pieces = metadata.android.split_record;
  if (type == kPiece) pieces += as_text(record.body);
  if (type != kEndOfPieces) return add_whole_record(type, record.cursor(), metadata);

  const std::string whole = std::exchange(pieces, {});
  Cursor cursor(as_bytes(whole), record.order);
  const uint32_t whole_type = cursor.u32();
  cursor.skip(4);  // Its size.
  return add_whole_record(whole_type, cursor, metadata);
}

}  // namespace tconv::simpleperf
