#include "mappings/address_space.h"

#include <gtest/gtest.h>

#include <random>

#include "mappings/image_table.h"

namespace tconv {
namespace {

constexpr uint64_t kSize = 1200;
using Model = std::array<std::pair<const Image*, uint64_t>, kSize>;

Model read(const AddressSpace& space) {
  Model seen{};
  const Mapping* next = nullptr;
  for (uint64_t address = kSize; address-- > 0;) {
    const Mapping* mapping = space.find({address});
    if (mapping != nullptr) seen[address] = {mapping->image, mapping->offset_of({address}).value};
    if (mapping != nullptr && mapping->start.value == address) next = mapping;
    EXPECT_EQ(space.first_from({address}), next) << address;
  }
  return seen;
}

TEST(AddressSpace, AgreesWithAnArrayAndLeavesCopiesAlone) {
  ThreadPool pool(1);
  const BinaryStore store({}, pool);
  const FileVerdict verdict;
  ImageTable table(store, verdict);
  const std::array<const Image*, 3> images = {&table.intern({"first"}), &table.intern({"second"}),
                                              nullptr};
  std::mt19937 random(1);
  AddressSpace space;
  Model model{};
  for (int step = 0; step < 2000; ++step) {
    const AddressSpace copy = space;
    const Model before = model;
    const uint64_t start = random() % kSize;
    // Short ones make the tree three levels high, and long ones take whole subtrees out.
    const uint64_t size = random() % (step > 1000 && step % 100 == 0 ? kSize : 4);
    const Mapping mapping{
        {start}, {std::min(kSize, start + size)}, {random() % 1000}, images[random() % 3]};
    space.map(mapping);
    for (uint64_t at = start; at < mapping.end.value; ++at) {
      model[at] = {mapping.image, mapping.image != nullptr ? mapping.offset.value + at - start : 0};
    }
    ASSERT_EQ(read(space), model) << step;
    ASSERT_EQ(read(copy), before) << step;
  }
  space.map({{0}, {kSize}});
  EXPECT_TRUE(space.empty());
}

}  // namespace
}  // namespace tconv
