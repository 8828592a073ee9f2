#pragma once

#include <cstddef>
#include <vector>

namespace tconv {

// Large blocks come straight from the system, on huge pages where it allows. Tables that are read
// at random then miss the TLB far less, and filling them takes few page faults.
// For a program that ends soon: has malloc keep what is freed, and start on huge pages. Fresh pages
// are a tenth of a conversion's time.
void tune_malloc_for_one_run();

void* allocate_large(size_t size);
void free_large(void* block, size_t size) noexcept;

template <class T>
struct LargeAllocator {
  using value_type = T;

  LargeAllocator() = default;
  template <class Other>
  LargeAllocator(const LargeAllocator<Other>& /*other*/) {}

  // NOLINTBEGIN(bugprone-sizeof-expression): T may be a pointer.
  T* allocate(size_t count) { return static_cast<T*>(allocate_large(count * sizeof(T))); }
  void deallocate(T* block, size_t count) {
    free_large(static_cast<void*>(block), count * sizeof(T));
  }
  // NOLINTEND(bugprone-sizeof-expression)

  bool operator==(const LargeAllocator&) const = default;
};

template <class T>
using LargeVector = std::vector<T, LargeAllocator<T>>;

}  // namespace tconv
