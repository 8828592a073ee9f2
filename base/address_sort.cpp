#include "base/address_sort.h"

#include <boost/sort/spreadsort/integer_sort.hpp>

namespace tconv {

void sort_by_address(std::span<std::pair<uint64_t, size_t>> pairs) {
  boost::sort::spreadsort::integer_sort(
      pairs.data(), pairs.data() + pairs.size(),
      [](const auto& pair, unsigned shift) { return pair.first >> shift; });
}

}  // namespace tconv
