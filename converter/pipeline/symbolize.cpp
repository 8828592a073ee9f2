#include "pipeline/symbolize.h"

#include <algorithm>

#include "pipeline/image_names.h"

namespace tconv {
namespace {

// One binary's locations on their way to names.
struct BinaryWork {
  std::vector<LocationId> locations;
  std::vector<uint64_t> offsets;
  std::vector<NamedOffsets> parts;
};

uint32_t saturated(uint64_t value) {
  return static_cast<uint32_t>(std::min<uint64_t>(value, UINT32_MAX));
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

// Copies names into the profile. Equal names mostly come as the very same views, so they are told
// by where they are, and their text is hashed only once.
class NameCopier {
 public:
  explicit NameCopier(Profile& profile) : profile_(profile) {}

  void copy(const NamedOffsets& part, std::span<const LocationId> locations, Binary& binary) {
    for (size_t index = 0; index < part.positions.size(); ++index) {
      const LocationId location = locations[part.positions[index]];
      const CodeNames::Entry& entry = part.names->entries()[index];
      if (index == 0 || entry.frames.data() != part.names->entries()[index - 1].frames.data() ||
          entry.frames.size() != chain_.size()) {
        copy_chain(entry.frames, binary);
      }
      profile_.set_frames(location, chain_);
      LocationSymbols& symbols = profile_.symbols[location];
      symbols.relative_address = saturated(part.addresses[index] - part.base_address);
      if (entry.symbol != nullptr) {
        symbols.function_address = saturated(entry.symbol->address - part.base_address);
        symbols.function_size = saturated(entry.symbol->size);
      }
    }
  }

 private:
  void copy_chain(std::span<const CodeNames::Frame> frames, Binary& binary) {
    chain_.clear();
    for (const CodeNames::Frame& frame : frames) {
      const auto place = [](std::string_view text) { return text.data(); };
      FunctionId& function = functions_[{place(frame.name), place(frame.system_name),
                                         place(frame.file), frame.start_line}];
      if (!function) {
        function = profile_.functions.intern(
            {intern(frame.name), intern(frame.system_name), intern(frame.file), frame.start_line});
      }
      chain_.push_back({function, frame.line});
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

Column<Binary, DwarfFindings> symbolize(Profile& profile, const ImageTable& images,
                                        const NamingOptions& options, ThreadPool& pool) {
  std::vector<BinaryWork> work(profile.binaries.size());
  profile.symbols.resize(profile.locations.size());
  for (const LocationId id : profile.locations.ids()) {
    const Location& location = profile.locations[id];
    if (!location.binary) continue;
    profile.symbols[id].relative_address = saturated(location.offset);  // Until a file says better.
    if (!profile.frames_of(id).empty()) continue;
    work[location.binary.index].locations.push_back(id);
    work[location.binary.index].offsets.push_back(location.offset);
  }
  std::vector<BinaryId> largest_first = profile.binaries.ids();
  std::ranges::stable_sort(largest_first, std::greater{},
                           [&](BinaryId id) { return work[id.index].locations.size(); });
  pool.for_each(largest_first.size(), [&](size_t index, unsigned) {
    const BinaryId id = largest_first[index];
    work[id.index].parts = name_offsets(images.image_of(id), work[id.index].offsets, options, pool);
  });

  Column<Binary, DwarfFindings> findings;
  for (const BinaryId id : profile.binaries.ids()) {
    const BinaryWork& done = work[id.index];
    Binary& binary = profile.binaries[id];
    NameCopier copier(profile);
    for (const NamedOffsets& part : done.parts) copier.copy(part, done.locations, binary);
    findings.add(done.parts.empty() ? DwarfFindings{} : done.parts.front().names->findings());
    const Image& image = images.image_of(id);
    binary.is_program = image.is_program;
    if (image.has_user_file() && !image.is_superseded && image.located().files.binary) {
      binary.build_id = image.located().files.binary->build_id();
    }
  }
  return findings;
}

}  // namespace tconv
