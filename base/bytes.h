#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string_view>

namespace tconv {

using Bytes = std::span<const uint8_t>;
using ByteOrder = std::endian;

template <std::unsigned_integral T>
constexpr T swap_bytes(T value) {
  if constexpr (sizeof(T) == 8) return __builtin_bswap64(value);
  if constexpr (sizeof(T) == 4) return __builtin_bswap32(value);
  if constexpr (sizeof(T) == 2) return __builtin_bswap16(value);
  return value;
}

// Reads an integer at any alignment. The caller has checked the bounds.
template <std::unsigned_integral T>
T load(const uint8_t* at, ByteOrder order) {
  T value;
  std::memcpy(&value, at, sizeof value);
  return order == ByteOrder::native ? value : swap_bytes(value);
}

// The bytes [offset, offset + size), if all of them exist.
inline std::optional<Bytes> slice(Bytes bytes, uint64_t offset, uint64_t size) {
  if (offset > bytes.size() || size > bytes.size() - offset) return std::nullopt;
  return bytes.subspan(offset, size);
}

// The bytes from `offset` on; none if it lies past the end.
inline Bytes tail(Bytes bytes, uint64_t offset) {
  return offset < bytes.size() ? bytes.subspan(offset) : Bytes{};
}

inline std::string_view as_text(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline Bytes as_bytes(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}

// The text before the first NUL, or all of it.
inline std::string_view c_string(Bytes bytes) {
  const std::string_view text = as_text(bytes);
  return text.substr(0, text.find('\0'));
}

// The low `bits` bits of `value`, read as a two's-complement number.
constexpr int64_t sign_extend(uint64_t value, unsigned bits) {
  return static_cast<int64_t>(value << (64 - bits)) >> (64 - bits);
}

}  // namespace tconv
