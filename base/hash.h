#pragma once

#include <cstdint>
#include <string_view>

namespace tconv {

// Folds `value` into `hash`. Every input bit reaches every output bit.
constexpr uint64_t hash_mix(uint64_t hash, uint64_t value) {
  const __uint128_t product = __uint128_t{hash ^ value ^ 0x2545f4914f6cdd1d} * 0x9e3779b97f4a7c15;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

template <class... Values>
constexpr uint64_t hash_of(Values... values) {
  uint64_t hash = 0;
  ((hash = hash_mix(hash, static_cast<uint64_t>(values))), ...);
  return hash;
}

// The hasher for keys that have a hash() method built on hash_of().
struct MemberHash {
  using is_avalanching = void;

  template <class Key>
  uint64_t operator()(const Key& key) const {
    return key.hash();
  }
};

uint64_t hash_of_text(std::string_view text);

// The hasher for texts. It is several times as fast as the standard one.
struct TextHash {
  using is_avalanching = void;
  using is_transparent = void;

  uint64_t operator()(std::string_view text) const { return hash_of_text(text); }
};

}  // namespace tconv
