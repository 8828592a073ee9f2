#include "base/mapped_file.h"

#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <boost/iostreams/device/mapped_file.hpp>

#include "base/error.h"

namespace tconv {

MappedFile::MappedFile(const std::string& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) throw_system_error(path, "open it");
  if (S_ISDIR(status.st_mode)) throw Error(path, "is a directory; give a file");
  if (!S_ISREG(status.st_mode)) throw Error(path, "is not a regular file");
  if (status.st_size == 0) return;
  try {
    source_ = std::make_shared<boost::iostreams::mapped_file_source>(path);
  } catch (const std::ios_base::failure&) {
    throw_system_error(path, "read it");
  }
  bytes_ = as_bytes({source_->data(), source_->size()});
}

void MappedFile::release(size_t begin, size_t end) const {
  static const auto page_mask = ~static_cast<size_t>(::sysconf(_SC_PAGESIZE) - 1);
  begin &= page_mask;
  end = std::min(end, bytes_.size()) & page_mask;
  if (source_ && begin < end)
    ::madvise(const_cast<uint8_t*>(&bytes_[begin]), end - begin, MADV_DONTNEED);
}

}  // namespace tconv
