#pragma once

#include <vector>

#include "base/bytes.h"

namespace tconv {

struct StoredEntry {
  std::string_view name;
  uint64_t offset = 0;
  uint64_t size = 0;
};

// The entries of a zip file that are not compressed, which alone can be mapped. None if it is no
// zip file.
std::vector<StoredEntry> stored_zip_entries(Bytes zip);

}  // namespace tconv
