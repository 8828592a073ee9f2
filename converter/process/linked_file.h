// For captures that give a file's addresses, not mappings of it. It takes the file to map those.
#pragma once

#include "process/address_space.h"
#include "process/image_table.h"

namespace tconv {

class LinkedFile {
 public:
  // A file of the target.
  static LinkedFile at_path(std::string path, const BuildId& build_id, ImageTable& images);

  // A file on this machine, which throws Error if it is unusable. With an empty path, the build id
  // must find it.
  static LinkedFile given(const std::string& path, const BuildId& build_id, ImageTable& images);

  const Image& image() const { return *image_; }

  // Maps its code, with its lowest address at `address`, or else as it was linked. Returns false if
  // its file is missing. The caller may then map the image itself: a given one with offsets that
  // are link addresses, and another with offsets from its lowest address.
  bool map(std::optional<uint64_t> address, AddressSpace& space) const;

 private:
  template <class Kind>
  LinkedFile(BinaryIdentity identity, Kind origin, Offsets without_files, ImageTable& images);

  const Module* module_;
  const Image* image_;
};

}  // namespace tconv
