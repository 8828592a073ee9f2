#pragma once

#include <map>

#include "mappings/address_space.h"
#include "mappings/image_table.h"
#include "sources/listed_names.h"

namespace tconv {

// Code was mapped. Paths are as Linux shows them in /proc/PID/maps.
struct MappingEvent {
  uint64_t start = 0;
  uint64_t size = 0;
  uint64_t file_offset = 0;
  std::string_view path;
  BuildId build_id;
  FileIdentity inode;
  // The file's symbols if the capture lists them, and what turns an offset into their addresses.
  std::shared_ptr<const SymbolList> symbols;
  uint64_t symbol_bias = 0;
  uint64_t time = 0;  // Zero unless the kernel reported it as it happened.
};

// Where the kernel's code is.
struct KernelSpace {
  AddressSpace modules;  // Searched first: the kernel's own mapping can run to the end of memory.
  Mapping kernel;
  Mapping elsewhere;  // All other addresses: start-up code, generated code, unrecorded modules.
};

// Turns one machine's mapping events, from any kind of capture, into mappings of images.
class MappingTracker {
 public:
  explicit MappingTracker(ImageTable& images, const RecordingMachine& machine = {},
                          const BuildId& kernel_id = {});

  ImageTable& images() { return images_; }

  // The event's addresses and offset, without an image.
  Mapping range_of(const MappingEvent& event) const;

  // A process's mappings. user_mapping() chooses between the other two by the path.
  Mapping user_mapping(const MappingEvent& event);
  Mapping file_mapping(const MappingEvent& event);  // Takes the vdso too.
  Mapping anonymous_mapping(const MappingEvent& event);

  // Adds a module, or the kernel itself, whose `file_offset` is the address of its base symbol.
  Mapping add_kernel_mapping(const MappingEvent& event);
  // The event's path is the function's name. An empty path removes the function.
  void add_kernel_function(const MappingEvent& event);
  const KernelSpace& kernel_space() const { return kernel_space_; }

  // Promises that each caller in the coming stacks is a return address.
  void expect_return_addresses() { has_return_addresses_ = true; }

 private:
  // A path, a build id, an offset in a package or a vdso's word size, and a version.
  using FileKey = std::tuple<std::string, BuildId, uint64_t, uint64_t>;

  const Image& image_of(const MappingEvent& event, std::string_view path, Origin origin);
  const Image& file_image(const MappingEvent& event, std::string_view path, const Mapping& mapping,
                          uint64_t version);
  // Null at first. A known file's key is not copied.
  const Image*& image_slot(std::string_view path, const BuildId& id, uint64_t part,
                           uint64_t version);
  Mapping vdso_mapping(const MappingEvent& event);
  void map_elsewhere();

  ImageTable& images_;
  RunningKernel kernel_;
  uint64_t word_mask_;
  bool has_return_addresses_ = false;
  KernelSpace kernel_space_;
  std::map<FileKey, const Image*, std::less<>> files_;
  std::map<BuildId, std::string> module_paths_;
};

// A 32-bit process has a vdso of its own, even under a 64-bit kernel.
inline unsigned vdso_word_size(const Mapping& mapping) {
  return mapping.start.value <= UINT32_MAX ? 4 : 8;
}

}  // namespace tconv
