#include "import/perf_mappings.h"

#include <algorithm>
#include <array>

namespace tconv {
namespace {

constexpr std::string_view kDeleted = " (deleted)";

bool is_anonymous(std::string_view path) {
  static constexpr std::array<std::string_view, 7> kPrefixes = {
      "//anon", "/dev/zero", "/anon_hugepage", "/SYSV", "/memfd:", "/dev/ashmem", "/dev/hugepages"};
  return !path.starts_with('/') ||
         std::ranges::any_of(kPrefixes, [&](auto prefix) { return path.starts_with(prefix); });
}

const perf::Metadata& no_metadata() {
  static const perf::Metadata none;
  return none;
}

}  // namespace

PerfMappings::PerfMappings(const perf::Metadata& metadata, const RecordingMachine& machine,
                           ImageTable& images)
    : metadata_(metadata), machine_(machine), images_(images) {
  set_kernel(nullptr);
}

PerfMappings::PerfMappings(ImageTable& images)
    : PerfMappings(no_metadata(), images.add_machine(), images) {}

// Returns what the capture holds of that file, if it has any symbols.
const simpleperf::RecordedFile* PerfMappings::attach_symbols(std::string_view path, ImageKey& key) {
  const auto entry = metadata_.android.files.find(path);
  if (entry == metadata_.android.files.end() || entry->second.symbols.empty()) return nullptr;
  std::shared_ptr<const RecordedSymbols>& symbols = recorded_[&entry->second];
  if (!symbols) symbols = std::make_shared<RecordedSymbols>(entry->second);
  key.recorded = symbols;
  return &entry->second;
}

ImageKey PerfMappings::key_for(BinaryKind kind, std::string_view path,
                               const BuildId& recorded) const {
  ImageKey key;
  key.kind = kind;
  key.path = path.ends_with(kDeleted) ? path.substr(0, path.size() - kDeleted.size()) : path;
  key.machine = &machine_;
  key.build_id = recorded;
  const auto listed = metadata_.build_ids.find(path);
  if (recorded.empty() && listed != metadata_.build_ids.end()) key.build_id = listed->second;
  return key;
}

Mapping PerfMappings::range_of(const perf::Mmap& mmap) const {
  // Some 32-bit kernels extend the sign of their addresses.
  const uint64_t start =
      mmap.start & (machine_.architecture != nullptr ? machine_.architecture->word_mask() : ~0ULL);
  const uint64_t size = std::min(mmap.size, UINT64_MAX - start);
  return {start, start + size, std::min(mmap.file_offset, UINT64_MAX - size), nullptr};
}

Mapping PerfMappings::user_mapping(const perf::Mmap& mmap) {
  Mapping mapping = range_of(mmap);
  // Java's interpreter runs code that is mapped as data.
  if (!mmap.executable && !metadata_.android.files.contains(mmap.path)) return mapping;
  if (mmap.path == "[vdso]" ||
      (!is_anonymous(mmap.path) && !(mmap.is_android_jit && metadata_.android.is_present)))
    return file_mapping(mmap);

  ImageKey key = key_for(BinaryKind::anonymous, mmap.path, {});
  attach_symbols(mmap.path, key);
  mapping.offset = mapping.start;
  mapping.image = &images_.intern(key);
  return mapping;
}

Mapping PerfMappings::file_mapping(const perf::Mmap& mmap) {
  Mapping mapping = range_of(mmap);
  const auto add_symbols = [&](ImageKey& key) {
    const simpleperf::RecordedFile* file = attach_symbols(mmap.path, key);
    if (file == nullptr || file->type != simpleperf::RecordedFile::Type::elf) return;
    key.recorded_bias = file->lowest_address - file->lowest_offset.value_or(mapping.offset);
  };
  if (mmap.path == "[vdso]") {
    // A 32-bit process has a vdso of its own, which a 64-bit kernel lists under another name.
    const unsigned word_size = mapping.start <= UINT32_MAX ? 4 : 8;
    const bool compatible =
        word_size == 4 && machine_.architecture != nullptr && machine_.architecture->word_size == 8;
    ImageKey key = key_for(BinaryKind::vdso, compatible ? "[vdso32]" : mmap.path, mmap.build_id);
    key.path = mmap.path;
    key.word_size = word_size;
    key.first_mapped = {0, mapping.end - mapping.start};
    mapping.offset = 0;
    add_symbols(key);
    mapping.image = &images_.intern(key);
  } else {
    ImageKey key = key_for(BinaryKind::file, mmap.path, mmap.build_id);
    key.first_mapped = {mapping.offset, mapping.end - mapping.start};
    key.identity = mmap.identity;
    key.is_deleted = mmap.path.ends_with(kDeleted);
    if (is_package(key.path)) key.base_address = mapping.offset;  // It can hold several libraries.
    add_symbols(key);
    Namesakes* namesakes =
        mmap.identity.inode != 0 && !is_package(key.path) ? &files_by_path_[key.path] : nullptr;
    if (namesakes != nullptr) {
      namesakes->last_inode = mmap.identity.inode;
      key.version =
          namesakes->by_inode.try_emplace(mmap.identity.inode, namesakes->by_inode.size(), nullptr)
              .first->second.first;
    }
    mapping.image = &images_.intern(key);
    if (namesakes != nullptr) namesakes->by_inode[mmap.identity.inode].second = mapping.image;
  }
  return mapping;
}

void PerfMappings::settle_shared_paths() {
  for (const auto& [path, files] : files_by_path_) {
    if (files.by_inode.size() < 2) continue;
    const uint64_t present = FileIdentity::of(path).value_or(FileIdentity{}).inode;
    const uint64_t kept = files.by_inode.contains(present) ? present : files.last_inode;
    for (const auto& [inode, file] : files.by_inode) {
      if (inode != kept) file.second->is_superseded = true;
    }
  }
}

Image& PerfMappings::image_by_addresses(std::string_view path, const BuildId& build_id) {
  return images_.intern(key_for(BinaryKind::file, path, build_id));
}

Image& PerfMappings::given_image(const std::string& path, const BuildId& build_id) {
  ImageKey key = key_for(BinaryKind::file, path.empty() ? "firmware" : path, build_id);
  key.is_given = true;
  if (!path.empty()) key.given = ElfFile::open(path);
  return images_.intern(key);
}

void PerfMappings::set_kernel(Image* kernel) {
  ImageKey key = key_for(BinaryKind::kernel, "[kernel]", {});
  key.build_id = kernel != nullptr ? kernel->key().build_id
                                   : key_for(BinaryKind::kernel, kKernelName, {}).build_id;
  key.kernel = kernel;
  key.base_address = kernel != nullptr ? kernel->key().base_address : 0;
  kernel_space_.elsewhere = {0, UINT64_MAX, 0, &images_.intern(key)};
  kernel_space_.kernel.image = kernel != nullptr ? kernel : kernel_space_.elsewhere.image;
}

Mapping PerfMappings::add_kernel_mapping(const perf::Mmap& mmap) {
  Mapping mapping = range_of(mmap);
  if (mmap.path.starts_with(kKernelName)) {
    ImageKey key = key_for(BinaryKind::kernel, kKernelName, mmap.build_id);
    key.base_symbol = mmap.path.substr(kKernelName.size());
    // The offset is the base symbol's address. Old versions of perf start the mapping at zero.
    key.base_address = mmap.file_offset;
    if (machine_.architecture != nullptr) key.base_address &= machine_.architecture->word_mask();
    if (mapping.contains(key.base_address)) mapping.start = key.base_address;
    mapping.offset = mapping.start;
    key.first_mapped.size = mapping.end - mapping.start;
    kernel_space_.kernel = mapping;
    attach_symbols(kKernelName, key);
    set_kernel(&images_.intern(key));
    return kernel_space_.kernel;
  }
  ImageKey key = key_for(BinaryKind::kernel_module, mmap.path, mmap.build_id);
  // Some versions of perf give every module the first one's build id.
  if (module_paths_.try_emplace(key.build_id.hex(), key.path).first->second != key.path)
    key.build_id = {};
  key.base_address = mapping.start;
  key.kernel = kernel_space_.kernel.image;
  if (const simpleperf::RecordedFile* file = attach_symbols(mmap.path, key)) {
    key.recorded_bias = file->lowest_address - file->lowest_offset.value_or(0);
  } else if (attach_symbols(kKernelName, key) != nullptr) {
    key.recorded_bias = mapping.start;
  }
  mapping.offset = 0;
  mapping.image = &images_.intern(key);
  kernel_space_.modules.map(mapping);
  return mapping;
}

void PerfMappings::add_kernel_symbol(const perf::KernelSymbol& symbol) {
  Mapping mapping = range_of({.start = symbol.start, .size = symbol.size});
  if (!symbol.is_gone) {
    ImageKey key = key_for(BinaryKind::kernel_generated, symbol.name, {});
    key.base_address = mapping.start;
    key.kernel = kernel_space_.kernel.image;
    key.first_mapped.size = symbol.size;
    mapping.image = &images_.intern(key);
  }
  kernel_space_.modules.map(mapping);
}

}  // namespace tconv
