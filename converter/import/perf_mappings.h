#pragma once

#include "perf/metadata.h"
#include "perf/side_band.h"
#include "process/address_space.h"
#include "process/image_table.h"

namespace tconv {

inline constexpr std::string_view kKernelName = "[kernel.kallsyms]";

// Where the kernel's code is.
struct KernelSpace {
  AddressSpace modules;  // They come first: the kernel's own mapping can run to the end of memory.
  Mapping kernel;
  Mapping elsewhere;  // All other addresses: start-up code, generated code, unrecorded modules.
};

// Interprets the names and numbers in a capture's mapping records.
class PerfMappings {
 public:
  PerfMappings(const perf::Metadata& metadata, const RecordingMachine& machine, ImageTable& images);
  // For an input that says nothing of its machine.
  explicit PerfMappings(ImageTable& images);

  // Has no image if it is not code.
  Mapping user_mapping(const perf::Mmap& mmap);
  // Likewise, for what is known to be a file or the vdso.
  Mapping file_mapping(const perf::Mmap& mmap);
  // Has no image.
  Mapping range_of(const perf::Mmap& mmap) const;

  // A capture's header has one build id for each path, read when the recording ended. If a path
  // held several files, that is the id of the one that is still there, or else of the last. Call at
  // the end.
  void settle_shared_paths();

  // For captures that give link addresses, not mappings of a file.
  Image& image_by_addresses(std::string_view path, const BuildId& build_id);
  // Likewise for a file on this machine, which throws Error if it is unusable. With an empty path,
  // the build id must find it.
  Image& given_image(const std::string& path, const BuildId& build_id);

  Mapping add_kernel_mapping(const perf::Mmap& mmap);
  void add_kernel_symbol(const perf::KernelSymbol& symbol);
  const KernelSpace& kernel_space() const { return kernel_space_; }

 private:
  struct Namesakes {
    std::map<uint64_t, std::pair<uint64_t, Image*>> by_inode;  // With its version.
    uint64_t last_inode = 0;
  };

  ImageKey key_for(BinaryKind kind, std::string_view path, const BuildId& recorded) const;
  const simpleperf::RecordedFile* attach_symbols(std::string_view path, ImageKey& key);
  void set_kernel(Image* kernel);

  const perf::Metadata& metadata_;
  const RecordingMachine& machine_;
  ImageTable& images_;
  KernelSpace kernel_space_;
  std::map<const simpleperf::RecordedFile*, std::shared_ptr<const RecordedSymbols>> recorded_;
  std::map<std::string, Namesakes> files_by_path_;
  std::map<std::string, std::string> module_paths_;  // By build id.
};

}  // namespace tconv
