#pragma once

#include <cstdint>
#include <memory>

namespace tconv {

class Image;

struct Mapping {
  uint64_t start = 0;
  uint64_t end = 0;
  uint64_t offset = 0;  // Of `start`, in the image.
  Image* image = nullptr;

  bool contains(uint64_t address) const { return address - start < end - start; }
  uint64_t offset_of(uint64_t address) const { return address - start + offset; }
};

// The code mappings of a process at one moment.
//
// It is a balanced tree (a treap) whose nodes never change: a change builds a new path from the
// root and shares the rest. So a fork, or a snapshot for another thread, copies one pointer, and a
// change takes logarithmic time however many copies there are.
class AddressSpace {
 public:
  // Trims or splits what it overlaps. One without an image only clears its range.
  void map(const Mapping& mapping);

  // It lasts as long as any copy of this space that has it.
  const Mapping* find(uint64_t address) const;
  // The mapping with the lowest start that is not below `address`.
  const Mapping* first_from(uint64_t address) const;

  bool empty() const { return !root_; }
  bool is_copy_of(const AddressSpace& other) const { return root_ == other.root_; }

  struct Node;

 private:
  std::shared_ptr<const Node> root_;
};

// All the code of a process.
struct CodeSpaces {
  AddressSpace files;  // What the kernel says was mapped, with or without a file.
  AddressSpace jit;    // Kept apart, since a later anonymous mapping does not end these functions.

  bool is_copy_of(const CodeSpaces& other) const {
    return files.is_copy_of(other.files) && jit.is_copy_of(other.jit);
  }
};

}  // namespace tconv
