// The three ways to say where an instruction is. They are types of their own, because one taken for
// another gives a wrong name, not an error.
#pragma once

#include <compare>
#include <cstdint>

namespace tconv {

template <class Space>
struct Address {
  uint64_t value = 0;

  auto operator<=>(const Address&) const = default;
  Address operator+(uint64_t distance) const { return {value + distance}; }
  Address operator-(uint64_t distance) const { return {value - distance}; }
  uint64_t operator-(Address other) const { return value - other.value; }
};

using RuntimeAddress = Address<struct InProcess>;
using FileOffset = Address<struct InFile>;  // Or whatever else counts from a binary's own start.
using LinkAddress = Address<struct AsLinked>;

// Where a frame goes on running.
class FrameAddress {
 public:
  static FrameAddress interrupted_at(uint64_t address) { return {address, false}; }
  static FrameAddress returning_to(uint64_t address) { return {address, true}; }
  static FrameAddress in_chain(uint64_t address, bool is_leaf) {
    return {address, !is_leaf && address != 0};
  }

  // An address in the frame's current instruction. A return address lies after its call, and
  // perhaps in the next line or function.
  RuntimeAddress instruction() const { return address_ - (is_return_ ? 1 : 0); }

 private:
  FrameAddress(uint64_t address, bool is_return) : address_{address}, is_return_(is_return) {}

  RuntimeAddress address_;
  bool is_return_;
};

// The part of a file that a process mapped.
struct FileRange {
  uint64_t offset = 0;
  uint64_t size = 0;
  uint64_t address = 0;   // Zero if no program with fixed addresses can lie there.
  bool is_whole = false;  // The kernel reported it as the loader made it.

  auto operator<=>(const FileRange&) const = default;
};

}  // namespace tconv
