#include "process/linked_file.h"

namespace tconv {

template <class Kind>
LinkedFile::LinkedFile(BinaryIdentity identity, Kind origin, Offsets without_files,
                       ImageTable& images) {
  identity.origin = origin;
  module_ = &images.store().module_of(identity).module();
  // A debug file has the addresses, but not the offsets.
  if (module_->lacks_file())
    origin.offsets = module_->can_place_code() ? Offsets::link_addresses : without_files;
  identity.origin = origin;
  image_ = &images.intern(identity);
}

LinkedFile LinkedFile::at_path(std::string path, const BuildId& build_id, ImageTable& images) {
  return {{std::move(path), build_id}, origin::File{}, Offsets::from_lowest_address, images};
}

LinkedFile LinkedFile::given(const std::string& path, const BuildId& build_id, ImageTable& images) {
  return {{path.empty() ? std::string(kUnnamedFirmware) : path, build_id},
          origin::GivenFile{},
          Offsets::link_addresses,
          images};
}

bool LinkedFile::map(std::optional<uint64_t> address, AddressSpace& space) const {
  const uint64_t bias = address ? *address - module_->lowest_address().value : 0;
  for (const ElfSegment& segment : module_->loaded_segments()) {
    const RuntimeAddress start{segment.address + bias};
    if (segment.executable) space.map({start, start + segment.file_size, {segment.offset}, image_});
  }
  return module_->can_place_code();
}

}  // namespace tconv
