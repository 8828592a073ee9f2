#include "annotate/source_files.h"

#include <algorithm>
#include <boost/sort/spreadsort/integer_sort.hpp>
#include <filesystem>

#include "base/file.h"
#include "base/text.h"
#include "base/text_file.h"
#include "binary/placement.h"
#include "elf/elf_file.h"

namespace tconv {
namespace {

constexpr uintmax_t kLargestSource = 32 << 20;

std::optional<std::string> read_source(const std::string& path) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error) ||
      std::filesystem::file_size(path, error) > kLargestSource)
    return std::nullopt;
  try {
    return read_file(path);
  } catch (const Error&) {
    return std::nullopt;
  }
}

// Tries LF and CRLF too, since Git converts line endings on checkout.
bool has_checksum(std::string bytes, const SourceChecksum& checksum) {
  if (checksum_of(bytes) == checksum) return true;
  std::erase(bytes, '\r');
  if (checksum_of(bytes) == checksum) return true;
  std::string with_returns;
  for (const char each : bytes) with_returns.append(each == '\n' ? "\r" : "").push_back(each);
  return checksum_of(with_returns) == checksum;
}

std::string as_source_text(const std::string& bytes) {
  constexpr std::string_view kMark = "\xef\xbb\xbf";
  const std::string text = from_utf16(as_bytes(bytes)).value_or(bytes);
  return text.substr(text.starts_with(kMark) ? kMark.size() : 0);
}

}  // namespace

std::vector<std::string_view> lines_of_source(std::string_view text) {
  std::vector<std::string_view> lines = {""};
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    lines.push_back(line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0)));
  }
  return lines;
}

SourceFiles::SourceFiles(const LoadedProfile& loaded, const BinaryStore& store,
                         std::vector<std::string> folders, IsCompiledFrom is_compiled_from)
    : loaded_(loaded),
      store_(store),
      tree_(std::move(folders)),
      is_compiled_from_(std::move(is_compiled_from)) {
  const Profile& profile = loaded.profile;
  std::map<std::pair<BinaryId, StringId>, uint32_t> last_lines;
  for (const LocationId id : profile.locations.ids()) {
    for (const Frame& frame : profile.frames_of(id)) {
      uint32_t& last =
          last_lines[{profile.locations[id].binary, profile.functions[frame.function].file}];
      last = std::max(last, frame.line);
    }
  }
  for (const auto& [file, line] : last_lines) {
    uint32_t& last = sampled_[file.first][ending_of(profile.strings[file.second])];
    last = std::max(last, line);
  }
}

const SourceFiles::Build& SourceFiles::build_of(BinaryId binary) {
  const auto [entry, is_new] = builds_.try_emplace(binary);
  const Profile& profile = loaded_.profile;
  Build& build = entry->second;
  if (!is_new || !binary || !profile.binaries[binary].has_files()) return build;
  const Placement placement(profile.binaries[binary], store_);
  const FoundFiles& files = placement.located().files();
  if (const ElfFilePtr& file = files.binary ? files.binary : files.debug) {
    build.path = file->path();
    if (const std::optional<FileTimes> times = FileTimes::of(build.path))
      build.time = times->modified;
  }
  if (!files.debug || !files.debug->has_dwarf()) return build;
  std::vector<uint64_t> addresses;
  for (const Location& place : profile.locations) {
    if (const auto address =
            place.binary == binary ? placement.link_address({place.offset}) : std::nullopt)
      addresses.push_back(address->value - placement.located().module().debug_shift());
  }
  boost::sort::spreadsort::integer_sort(addresses.begin(), addresses.end());
  build.checksums = find_source_checksums(*files.debug, addresses);
  return build;
}

// A base name alone is weak evidence: a project's malloc.c is not libc's. So unless a checksum can
// decide, a folder must match too, or the file must lie directly in a given folder.
std::vector<SourceTree::Match> SourceFiles::candidates_for(const std::string& recorded_path,
                                                           BinaryId binary, size_t least_parts) {
  const auto is_of_system = [](std::string_view path) {
    return path.starts_with("/lib") || path.starts_with("/usr/lib") ||
           path.starts_with("/usr/include/");
  };
  const bool needs_folder = is_of_system(recorded_path) ||
                            (binary && is_of_system(loaded_.profile.binaries[binary].path));
  std::vector<SourceTree::Match> matches = tree_.matches_of(recorded_path, least_parts);
  if (!build_of(binary).checksums.contains(recorded_path)) {
    std::erase_if(matches, [&](const SourceTree::Match& each) {
      return each.parts < 2 && (needs_folder || !each.is_at_top);
    });
  }
  std::error_code error;
  if (is_compiled_from_ && std::filesystem::is_regular_file(recorded_path, error) &&
      is_compiled_from_(binary, recorded_path))
    matches.push_back({recorded_path, 0});
  return matches;
}

size_t SourceFiles::parts_that_tell(std::string_view recorded_path, BinaryId binary) {
  const PathEnding own = ending_of(recorded_path);
  const std::map<PathEnding, uint32_t>& others = sampled_[binary];
  const auto [first, after] = others.equal_range(own);
  return 1 + std::max(first != others.begin() ? common_parts(std::prev(first)->first, own) : 0,
                      after != others.end() ? common_parts(after->first, own) : 0);
}

SourceFiles::Found SourceFiles::search(const std::string& recorded_path, BinaryId binary) {
  const Build& build = build_of(binary);
  const size_t telling_parts = parts_that_tell(recorded_path, binary);
  std::vector<SourceTree::Match> matches = candidates_for(recorded_path, binary, telling_parts);
  const auto checksum = build.checksums.find(recorded_path);
  if (checksum != build.checksums.end()) {
    // The checksum can decide for any namesake, but the likely ones are read first.
    for (const size_t least_parts : {telling_parts, size_t{1}}) {
      matches = candidates_for(recorded_path, binary, least_parts);
      for (const SourceTree::Match& match : matches) {
        const std::optional<std::string> each = read_source(match.path);
        if (each && has_checksum(*each, checksum->second)) return {as_source_text(*each)};
      }
    }
  }
  const auto refuse = [&](const char* why) {
    return Found{{}, {{Diagnostic::source_mismatched, matches.front().path, {recorded_path, why}}}};
  };
  const std::optional<std::string> bytes =
      matches.empty() ? std::nullopt : read_source(matches.front().path);
  if (!bytes) return {{}, {{Diagnostic::source_missing, recorded_path}}};
  if (checksum != build.checksums.end()) return refuse("its checksum differs");
  for (const SourceTree::Match& rival : std::span(matches).subspan(1)) {
    if (rival.parts == matches.front().parts && read_source(rival.path) != bytes)
      return {{},
              {{Diagnostic::source_ambiguous, recorded_path, {matches.front().path, rival.path}}}};
  }
  std::string text = as_source_text(*bytes);
  if (text.find('\0') != std::string::npos) return refuse("it is not text");
  const auto last_line = sampled_[binary].find(ending_of(recorded_path));
  if (last_line != sampled_[binary].end() && last_line->second >= lines_of_source(text).size())
    return refuse("it has too few lines");
  Found found{std::move(text)};
  if (build.path.empty())
    found.diagnostics.push_back({Diagnostic::source_unchecked, matches.front().path});
  // A checkout or a copy writes source and binary at about the same time, in either order.
  constexpr int64_t kSlack = 2'000'000'000;
  const std::optional<FileTimes> times = FileTimes::of(matches.front().path);
  if (times && build.time && times->modified > *build.time + kSlack)
    found.diagnostics.push_back({Diagnostic::source_newer, matches.front().path, {build.path}});
  return found;
}

const SourceFiles::Found& SourceFiles::find(const std::string& recorded_path, BinaryId binary) {
  const auto [entry, is_new] = found_.try_emplace({recorded_path, binary});
  if (is_new) entry->second = search(entry->first.first, binary);
  return entry->second;
}

std::map<std::string, std::string, std::less<>> SourceFiles::all_texts(Diagnostics& diagnostics) {
  const Profile& profile = loaded_.profile;
  // Only sampled stacks count: the sources of what filters removed must not be shared.
  Column<Stack, bool> is_used(profile.stacks.size());
  std::map<std::string_view, std::set<BinaryId>> binaries;
  std::set<LocationId> locations;
  for (const SampleGroup& group : profile.groups) {
    for (StackId id = group.stack; id && !is_used[id]; id = profile.stacks[id].parent) {
      is_used[id] = true;
      locations.insert(profile.stacks[id].location);
    }
  }
  for (const LocationId id : locations) {
    for (const Frame& frame : profile.frames_of(id))
      binaries[profile.strings[profile.functions[frame.function].file]].insert(
          profile.locations[id].binary);
  }
  binaries.erase("");

  std::map<std::string, std::string, std::less<>> texts;
  std::set<Diagnostic> said;
  for (const auto& [path, users] : binaries) {
    if (!tree_.has_namesake_of(path)) continue;
    std::set<std::optional<std::string>> versions;
    for (const BinaryId binary : users) {
      const Found& found = find(std::string(path), binary);
      versions.insert(found.text);
      said.insert(found.diagnostics.begin(), found.diagnostics.end());
    }
    // An output has one text per path, which must be right for every build.
    const std::optional<std::string>& text = *versions.begin();
    if (versions.size() == 1 && text) texts.emplace(path, *text);
  }
  std::ranges::copy_if(said, std::back_inserter(diagnostics), [](const Diagnostic& each) {
    return each.code != Diagnostic::source_missing;
  });
  diagnostics.push_back(
      {Diagnostic::sources_embedded, "", {std::to_string(binaries.size())}, texts.size()});
  return texts;
}

}  // namespace tconv
