#include "naming/location_names.h"

#include <algorithm>

namespace tconv {
namespace {

// One binary's locations on their way to names.
struct BinaryWork {
  std::vector<LocationId> locations;
  std::vector<FileOffset> offsets;
  bool has_named = false;
  NameSources sources;
  std::vector<FoundNames> answers;
};

uint32_t saturated(uint64_t value) {
  return static_cast<uint32_t>(std::min<uint64_t>(value, UINT32_MAX));
}

DwarfFindings findings_in(std::span<const FoundNames> answers) {
  DwarfFindings all;
  for (const FoundNames& found : answers) {
    DwarfFindings own = found.names->findings();
    all.damaged = all.damaged || own.damaged;
    all.split_files.merge(own.split_files);
    all.missing_split_files.merge(own.missing_split_files);
  }
  return all;
}

struct FunctionKey {
  const char* name;
  const char* system_name;
  const char* file;
  uint32_t start_line;

  bool operator==(const FunctionKey&) const = default;
  uint64_t hash() const {
    return hash_of(reinterpret_cast<uintptr_t>(name), reinterpret_cast<uintptr_t>(file));
  }
};

// Copies names into the profile. Equal names are mostly views of the same bytes, so they are looked
// up by address, and their text is hashed only once.
class NameCopier {
 public:
  explicit NameCopier(Profile& profile) : profile_(profile) {}

  void copy(const FoundNames& found, std::span<const LocationId> locations, Binary& binary) {
    const auto& [positions, addresses, lowest] = found.selection;
    const std::vector<CodeNames::Entry>& entries = found.names->entries();
    for (size_t index = 0; index < positions.size(); ++index) {
      constexpr size_t kAhead = 8;
      if (index + 2 * kAhead < positions.size()) {
        prefetch_memory(&locations[positions[index + 2 * kAhead]]);
        profile_.locations.prefetch_names(locations[positions[index + kAhead]]);
      }
      const LocationId location = locations[positions[index]];
      const CodeNames::Entry& entry = entries[index];
      if (index == 0 || entry.frames.data() != entries[index - 1].frames.data() ||
          entry.frames.size() != chain_.size()) {
        copy_chain(entry.frames, binary);
      }
      if (chain_.empty() && !profile_.frames_of(location).empty()) continue;
      if (!chain_.empty()) profile_.locations.rename(location, chain_);
      binary.lowest_address = lowest;
      CodeRange range{saturated(addresses[index] - lowest)};
      if (entry.symbol != nullptr) {
        range.function_address = saturated(entry.symbol->address - lowest);
        range.function_size = saturated(entry.symbol->size);
      } else if (const auto bounds = found.bounds.empty() ? std::nullopt : found.bounds[index]) {
        range.function_address = saturated(bounds->first - lowest);
        range.function_size = saturated(bounds->second - bounds->first);
      }
      profile_.locations.set_range(location, range);
    }
  }

 private:
  void copy_chain(std::span<const NamedCall> frames, Binary& binary) {
    chain_.clear();
    for (const NamedCall& frame : frames) {
      const auto place = [](std::string_view text) { return text.data(); };
      FunctionId& function = functions_[{place(frame.name), place(frame.system_name),
                                         place(frame.file), frame.start_line}];
      if (!function) {
        function = profile_.functions.intern(
            {intern(frame.name), intern(frame.system_name), intern(frame.file), frame.start_line});
      }
      chain_.push_back({function, frame.line, frame.discriminator});
      if (frame.line != 0) binary.has_source_lines = true;
    }
  }

  StringId intern(std::string_view text) {
    StringId& id = known_[{text.data(), text.size()}];
    if (!id) id = profile_.strings.intern(text);
    return id;
  }

  Profile& profile_;
  std::vector<Frame> chain_;
  boost::unordered_flat_map<std::pair<const void*, size_t>, StringId> known_;
  boost::unordered_flat_map<FunctionKey, FunctionId, MemberHash> functions_;
};

}  // namespace

NamingResult name_locations(Profile& profile,
                            const std::function<NameSources(BinaryId)>& sources_of,
                            const NamingOptions& options, ThreadPool& pool) {
  std::vector<BinaryWork> work(profile.binaries.size());
  for (const LocationId id : profile.locations.ids()) {
    const auto [offset, binary, pseudo] = profile.locations[id];
    if (!binary) continue;
    BinaryWork& own = work[binary.index];
    if (!profile.frames_of(id).empty()) {
      own.has_named = true;
      if (!profile.binaries[binary].has_capture_names) continue;
    }
    own.locations.push_back(id);
    own.offsets.push_back({offset});
  }

  std::vector<BinaryId> largest_first = profile.binaries.ids();
  std::ranges::stable_sort(largest_first, std::greater{},
                           [&](BinaryId id) { return work[id.index].locations.size(); });
  pool.for_each(largest_first.size(), [&](size_t index, unsigned) {
    BinaryWork& own = work[largest_first[index].index];
    own.sources = sources_of(largest_first[index]);
    own.answers = look_up_in_turn(own.sources, own.offsets, options, pool);
  });

  NamingResult result;
  for (const BinaryId id : profile.binaries.ids()) {
    const BinaryWork& done = work[id.index];
    NameCopier copier(profile);
    for (const FoundNames& found : done.answers)
      copier.copy(found, done.locations, profile.binaries[id]);
    result.findings.add(findings_in(done.answers));
    result.may_repeat = result.may_repeat || (done.has_named && !done.answers.empty());
  }
  return result;
}

}  // namespace tconv
