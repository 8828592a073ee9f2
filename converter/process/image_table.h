#pragma once

#include <map>
#include <set>

#include "process/image.h"

namespace tconv {

// The images of one capture, and what the thread that reads it learns about them.
class ImageTable {
 public:
  explicit ImageTable(const BinaryStore& store) : store_(store), kernels_(store) {}

  const BinaryStore& store() const { return store_; }
  KernelLists& kernels() { return kernels_; }
  const KernelLists& kernels() const { return kernels_; }

  // `brought` is heeded the first time.
  const Image& intern(const BinaryIdentity& identity, const Brought& brought = {}) {
    const auto number = static_cast<uint32_t>(images_.size());
    return images_.try_emplace(identity, number, identity, brought, store_, kernels_).first->second;
  }

  void mark_program(const Image& image) { programs_.insert(image.number()); }
  bool is_program(const Image& image) const { return programs_.contains(image.number()); }

  // What is found for its path is another file that had that path.
  void mark_superseded(const Image& image) { superseded_.insert(image.number()); }
  bool is_superseded(const Image& image) const { return superseded_.contains(image.number()); }

 private:
  const BinaryStore& store_;
  KernelLists kernels_;
  std::map<BinaryIdentity, Image> images_;
  std::set<uint32_t> programs_;
  std::set<uint32_t> superseded_;
};

}  // namespace tconv
