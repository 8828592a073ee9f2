#include "pipeline/symbolize.h"

#include <fmt/core.h>

#include <algorithm>

namespace tconv {
namespace {

// One binary's locations on their way to names.
struct BinaryWork {
  std::vector<LocationId> locations;
  // Those of them that have an address to look up, in the order of these addresses.
  std::vector<LocationId> placed;
  std::vector<uint64_t> addresses;
  uint64_t base_address = 0;
  std::unique_ptr<CodeNames> names;
};

template <class AddressOf>
void place(const Profile& profile, BinaryWork& work, const AddressOf& address_of) {
  std::vector<std::pair<uint64_t, LocationId>> pairs;
  for (const LocationId location : work.locations) {
    const std::optional<uint64_t> address = address_of(profile.locations[location].offset);
    if (address) pairs.emplace_back(*address, location);
  }
  std::ranges::sort(pairs);
  for (const auto& [address, location] : pairs) {
    work.addresses.push_back(address);
    work.placed.push_back(location);
  }
}

void look_up(const Profile& profile, const Image& image, const NamingOptions& options,
             ThreadPool& pool, BinaryWork& work) {
  const ImageKey& key = image.key();
  if (image.has_user_file()) {
    const Module& module = image.located().module;
    place(profile, work, [&](uint64_t offset) { return module.address_of(offset); });
    work.base_address = module.base_address();
    work.names = std::make_unique<CodeNames>(module, work.addresses, options, pool);
  } else if (key.kind != BinaryKind::anonymous) {
    const uint64_t start = key.kind == BinaryKind::kernel_module ? key.base_address : 0;
    place(profile, work, [&](uint64_t offset) { return start + offset; });
    work.base_address = key.base_address;
    work.names =
        std::make_unique<CodeNames>(image.kernel_symbols().table, work.addresses, options.style);
  }
}

uint32_t saturated(uint64_t value) {
  return static_cast<uint32_t>(std::min<uint64_t>(value, UINT32_MAX));
}

// Copies names into the profile. Equal names mostly come as the very same views, so they are told
// by where they are, and their text is hashed only once.
class NameCopier {
 public:
  explicit NameCopier(Profile& profile) : profile_(profile) {}

  void copy(const BinaryWork& work, Binary& binary) {
    for (size_t index = 0; index < work.placed.size(); ++index) {
      const CodeNames::Entry& entry = work.names->entries()[index];
      chain_.clear();
      for (const CodeNames::Frame& frame : entry.frames) {
        chain_.push_back({profile_.functions.intern({intern(frame.name), intern(frame.system_name),
                                                     intern(frame.file), frame.start_line}),
                          frame.line});
        if (frame.line != 0) binary.has_source_lines = true;
      }
      profile_.set_frames(work.placed[index], chain_);
      LocationSymbols& symbols = profile_.symbols[work.placed[index]];
      symbols.relative_address = saturated(work.addresses[index] - work.base_address);
      if (entry.symbol != nullptr) {
        symbols.function_address = saturated(entry.symbol->address - work.base_address);
        symbols.function_size = saturated(entry.symbol->size);
      }
    }
  }

 private:
  StringId intern(std::string_view text) {
    StringId& id = known_[{text.data(), text.size()}];
    if (!id) id = profile_.strings.intern(text);
    return id;
  }

  Profile& profile_;
  std::vector<Frame> chain_;
  boost::unordered_flat_map<std::pair<const void*, size_t>, StringId> known_;
};

}  // namespace

Column<Binary, BinaryReport> symbolize(Profile& profile, const ImageTable& images,
                                       const NamingOptions& options, ThreadPool& pool) {
  std::vector<BinaryWork> work(profile.binaries.size());
  profile.symbols.resize(profile.locations.size());
  for (const LocationId id : profile.locations.ids()) {
    const Location& location = profile.locations[id];
    if (!location.binary) continue;
    work[location.binary.index].locations.push_back(id);
    profile.symbols[id].relative_address = saturated(location.offset);  // Until a file says better.
  }
  std::vector<BinaryId> largest_first = profile.binaries.ids();
  std::ranges::stable_sort(largest_first, std::greater{},
                           [&](BinaryId id) { return work[id.index].locations.size(); });
  pool.for_each(largest_first.size(), [&](size_t index, unsigned) {
    const BinaryId id = largest_first[index];
    look_up(profile, images.image_of(id), options, pool, work[id.index]);
  });

  Column<Binary, BinaryReport> reports;
  for (const BinaryId id : profile.binaries.ids()) {
    const Image& image = images.image_of(id);
    Binary& binary = profile.binaries[id];
    BinaryReport report = report_on(image);
    if (work[id.index].names) NameCopier(profile).copy(work[id.index], binary);
    if (image.has_user_file()) {
      const FoundFiles& files = image.located().files;
      if (files.binary) binary.build_id = files.binary->build_id();
      if (work[id.index].names->dwarf_is_damaged()) {
        report.warnings.push_back(fmt::format(
            "{}: some of its DWARF is damaged, so inline frames and lines may be missing",
            files.debug->path()));
      }
    }
    reports.add(std::move(report));
  }
  return reports;
}

}  // namespace tconv
