#pragma once

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <memory_resource>
#include <span>

#include "base/hash.h"

namespace tconv {

// What texts, or any bytes, have turned out to mean. Captures say the same things over and over,
// and looking one up is cheaper than reading it again. Once it is full, it starts afresh.
template <class Value>
class TextMemo {
 public:
  // Null if it is not known. It lasts until the next add().
  const Value* find(std::string_view text) const {
    const auto known = values_.find(text);
    return known != values_.end() ? &known->second : nullptr;
  }

  const Value& add(std::string_view text, const Value& value) {
    constexpr size_t kMostBytes = size_t{32} << 20;
    bytes_ += text.size() + 2 * sizeof(typename Values::value_type);
    if (bytes_ > kMostBytes) {
      values_.clear();
      texts_.release();
      bytes_ = 0;
    }
    auto* copy = static_cast<char*>(texts_.allocate(std::max<size_t>(text.size(), 1), 1));
    std::ranges::copy(text, copy);
    return values_.try_emplace({copy, text.size()}, value).first->second;
  }

  template <class Make>
  const Value& get(std::string_view text, const Make& make) {
    const Value* known = find(text);
    return known != nullptr ? *known : add(text, make());
  }

 private:
  using Values = boost::unordered_flat_map<std::string_view, Value, TextHash>;

  std::pmr::monotonic_buffer_resource texts_;
  size_t bytes_ = 0;
  Values values_;
};

// The bytes of some numbers or pointers, as a key.
template <class Item>
std::string_view bytes_as_key(std::span<const Item> items) {
  return {reinterpret_cast<const char*>(items.data()), items.size_bytes()};
}

}  // namespace tconv
