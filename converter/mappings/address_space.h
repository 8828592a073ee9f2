#pragma once

#include <cstdint>
#include <memory>

#include "base/address.h"

namespace tconv {

class Image;

struct Mapping {
  RuntimeAddress start;
  RuntimeAddress end;
  FileOffset offset;  // Of `start`, in the image.
  const Image* image = nullptr;

  uint64_t size() const { return end - start; }
  bool contains(RuntimeAddress address) const { return address - start < size(); }
  FileOffset offset_of(RuntimeAddress address) const { return offset + (address - start); }
};

// An address to look up, and what was mapped there.
struct MappedFrame {
  RuntimeAddress address;
  const Mapping* mapping = nullptr;

  const Image* image() const { return mapping != nullptr ? mapping->image : nullptr; }
  // The offset that the frame's Location gets.
  uint64_t offset() const {
    return mapping != nullptr ? mapping->offset_of(address).value : address.value;
  }
};

// The code mappings of a process at one moment.
//
// It is a B+ tree whose nodes never change: a change builds a new path from the root and shares the
// rest. So a fork, or a snapshot for another thread, copies one pointer, and a change takes
// logarithmic time however many copies there are. Most processes fit in one node.
class AddressSpace {
 public:
  // Trims or splits the mappings that it overlaps. A mapping without an image only clears its
  // range.
  void map(const Mapping& mapping);

  // The result lives until this space changes, or as long as a copy from before that.
  const Mapping* find(RuntimeAddress address) const;
  // The mapping with the lowest start that is not below `address`.
  const Mapping* first_from(RuntimeAddress address) const;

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
