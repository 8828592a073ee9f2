#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

namespace tconv {

// Sorts addresses, each with its position in some list, by radix.
void sort_by_address(std::span<std::pair<uint64_t, size_t>> pairs);

}  // namespace tconv
