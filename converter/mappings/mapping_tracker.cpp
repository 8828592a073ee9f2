#include "mappings/mapping_tracker.h"

#include <algorithm>
#include <array>

namespace tconv {
namespace {

constexpr std::string_view kDeleted = " (deleted)";
constexpr std::string_view kVdso = "[vdso]";

bool is_anonymous(std::string_view path) {
  static constexpr std::array<std::string_view, 7> kPrefixes = {
      "//anon", "/dev/zero", "/anon_hugepage", "/SYSV", "/memfd:", "/dev/ashmem", "/dev/hugepages"};
  return !path.starts_with('/') ||
         std::ranges::any_of(kPrefixes, [&](auto prefix) { return path.starts_with(prefix); });
}

std::string_view without_deleted(std::string_view path) {
  return path.ends_with(kDeleted) ? path.substr(0, path.size() - kDeleted.size()) : path;
}

// Whether the mapping is page-aligned, as real ones are. `perf inject` makes up unaligned ones, of
// files that it writes after the recording.
bool is_in_pages(const Mapping& mapping) {
  constexpr uint64_t kSmallestPage = 4096;
  return (mapping.start.value | mapping.offset.value | mapping.size()) % kSmallestPage == 0;
}

FileRange file_range_of(const MappingEvent& event, const Mapping& mapping) {
  // Above this, ASLR chooses addresses anew for each run.
  constexpr uint64_t kHighestFixedAddress = uint64_t{1} << 33;
  const uint64_t start = mapping.start.value;
  return {mapping.offset.value, mapping.size(), start <= kHighestFixedAddress ? start : 0,
          event.time != 0 && event.inode.inode != 0 && is_in_pages(mapping)};
}

}  // namespace

MappingTracker::MappingTracker(ImageTable& images, const RecordingMachine& machine,
                               const BuildId& kernel_id)
    : images_(images), kernel_{machine, kernel_id} {
  const Architecture* architecture = find_architecture(machine.architecture);
  word_mask_ = architecture != nullptr ? architecture->word_mask() : UINT64_MAX;
  map_elsewhere();
}

const Image& MappingTracker::image_of(const MappingEvent& event, std::string_view path,
                                      Origin origin) {
  return images_.intern({std::string(path), event.build_id, std::move(origin)},
                        {event.symbols ? listed_names(event.symbols, event.symbol_bias) : nullptr});
}

Mapping MappingTracker::range_of(const MappingEvent& event) const {
  // Some 32-bit kernels extend the sign of their addresses.
  const RuntimeAddress start{event.start & word_mask_};
  const uint64_t size = std::min(event.size, UINT64_MAX - start.value);
  return {start, start + size, {std::min(event.file_offset, UINT64_MAX - size)}};
}

Mapping MappingTracker::user_mapping(const MappingEvent& event) {
  return event.path != kVdso && is_anonymous(event.path) ? anonymous_mapping(event)
                                                         : file_mapping(event);
}

Mapping MappingTracker::anonymous_mapping(const MappingEvent& event) {
  Mapping mapping = range_of(event);
  mapping.offset = {mapping.start.value};
  mapping.image =
      &image_of({.symbols = event.symbols}, without_deleted(event.path), origin::Anonymous{});
  return mapping;
}

const Image*& MappingTracker::image_slot(std::string_view path, const BuildId& id, uint64_t part,
                                         uint64_t version) {
  const auto known = files_.find(std::tie(path, id, part, version));
  return known != files_.end() ? known->second : files_[{std::string(path), id, part, version}];
}

Mapping MappingTracker::vdso_mapping(const MappingEvent& event) {
  Mapping mapping = range_of(event);
  mapping.offset = {};
  const Image*& image = image_slot(kVdso, event.build_id, vdso_word_size(mapping), 0);
  if (image == nullptr) {
    origin::Vdso vdso{vdso_word_size(mapping), mapping.size()};
    if (event.build_id.empty()) vdso.machine = kernel_.machine;
    image = &image_of(event, kVdso, vdso);
  }
  mapping.image = image;
  return mapping;
}

// An image remembers its first mapping.
const Image& MappingTracker::file_image(const MappingEvent& event, std::string_view path,
                                        const Mapping& mapping, uint64_t version) {
  const uint64_t offset_in_package = is_package(path) ? mapping.offset.value : 0;
  const Image*& image = image_slot(path, event.build_id, offset_in_package, version);
  if (image != nullptr) return *image;
  origin::File file{.first_mapped = file_range_of(event, mapping),
                    .offset_in_package = offset_in_package,
                    .version = version};
  if (event.build_id.empty()) {
    file.evidence = {.machine = kernel_.machine,
                     .inode = event.inode,
                     .is_deleted = path != event.path,
                     .has_return_addresses = has_return_addresses_ && event.inode.inode != 0};
  }
  return *(image = &image_of(event, path, file));
}

Mapping MappingTracker::file_mapping(const MappingEvent& event) {
  if (event.path == kVdso) return vdso_mapping(event);
  Mapping mapping = range_of(event);
  const std::string_view path = without_deleted(event.path);
  if (event.inode.inode == 0 || is_package(path) || !is_in_pages(mapping)) {
    mapping.image = &file_image(event, path, mapping, 0);
    return mapping;
  }
  FileHistory::Version& version = images_.history().note_mapping(path, event.inode, event.time);
  mapping.image = &file_image(event, path, mapping, version.number);
  version.add(*mapping.image);
  return mapping;
}

void MappingTracker::map_elsewhere() {
  const Image& image =
      images_.intern({"[kernel]", kernel_.build_id, origin::Kernel{kernel_, true}});
  kernel_space_.elsewhere = {{0}, {UINT64_MAX}, {0}, &image};
}

Mapping MappingTracker::add_kernel_mapping(const MappingEvent& event) {
  Mapping mapping = range_of(event);
  if (event.path.starts_with(kKernelName)) {
    // Old versions of perf start the mapping at zero.
    const RuntimeAddress base{event.file_offset & word_mask_};
    if (mapping.contains(base)) mapping.start = base;
    mapping.offset = {mapping.start.value};
    kernel_ = {kernel_.machine, event.build_id, std::string(event.path.substr(kKernelName.size())),
               base.value, mapping.size()};
    mapping.image = &image_of(event, kKernelName, origin::Kernel{kernel_});
    map_elsewhere();
    return kernel_space_.kernel = mapping;
  }
  MappingEvent module = event;
  module.path = without_deleted(event.path);
  // Some versions of perf give every module the first one's build id.
  if (module_paths_.try_emplace(event.build_id, module.path).first->second != module.path)
    module.build_id = {};
  mapping.offset = {};
  mapping.image =
      &image_of(module, module.path, origin::KernelModule{kernel_, mapping.start.value});
  kernel_space_.modules.map(mapping);
  return mapping;
}

void MappingTracker::add_kernel_function(const MappingEvent& event) {
  Mapping mapping = range_of(event);
  if (!event.path.empty())
    mapping.image =
        &image_of(event, event.path, origin::KernelFunction{mapping.start.value, event.size});
  kernel_space_.modules.map(mapping);
}

}  // namespace tconv
