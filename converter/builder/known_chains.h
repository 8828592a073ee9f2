#pragma once

#include <array>
#include <atomic>

#include "base/prefetch.h"
#include "builder/recorded_chain.h"
#include "profile/rows.h"

namespace tconv {

// The stacks that recorded chains have turned out to be. With it, any thread can give most samples
// of a long-lived process their stacks without walking them. The thread that interns adds to it,
// while others read. What is not found here is only slower, so it forgets freely.
class KnownChains {
 public:
  struct Entry {
    RecordedChain chain;
    uint64_t space = 0;  // Equal numbers stand for the same mappings.
    StackId stack;
    StackEnd end = StackEnd::whole;
    bool is_inferred = false;
  };

  KnownChains() = default;
  KnownChains(const KnownChains&) = delete;
  KnownChains& operator=(const KnownChains&) = delete;
  ~KnownChains();

  // Null if it is not known.
  const Entry* find(const RecordedChain& chain, uint64_t space) const {
    const Entry* entry = entry_like(chain, space);
    return entry != nullptr && entry->space == space && entry->chain == chain ? entry : nullptr;
  }

  // Call these in turn before find(), each some samples ahead of the next.
  void prefetch_slot(const RecordedChain& chain, uint64_t space) const {
    if (const Storage* storage = storage_.load(std::memory_order_acquire))
      prefetch_memory(&storage->slots[hash_in(chain, space) % kSlots]);
  }
  void prefetch_entry(const RecordedChain& chain, uint64_t space) const {
    const Entry* entry = entry_like(chain, space);
    if (entry == nullptr) return;
    const auto* bytes = reinterpret_cast<const char*>(entry);
    for (const int at : {0, 64, 128, 192, 256}) prefetch_memory(bytes + at);
  }

  bool is_full() const { return is_full_.load(std::memory_order_relaxed); }
  // It copies the chain.
  void add(const Entry& entry);

 private:
  // The top of an entry's hash, and its place in words. Zero if it is empty.
  using Slot = std::atomic<uint32_t>;
  static constexpr size_t kSlots = size_t{1} << 18;
  static constexpr uint32_t kWords = uint32_t{1} << 22;

  struct Storage {
    std::array<Slot, kSlots> slots{};
    std::array<uint64_t, kWords> words;  // Only what is written to takes memory.
  };

  static uint32_t hash_in(const RecordedChain& chain, uint64_t space) {
    return chain.hash + static_cast<uint32_t>(space) * 0x9e3779b1;
  }

  const Entry* entry_like(const RecordedChain& chain, uint64_t space) const {
    const Storage* storage = storage_.load(std::memory_order_acquire);
    if (storage == nullptr) return nullptr;
    const uint32_t hash = hash_in(chain, space);
    const uint32_t slot = storage->slots[hash % kSlots].load(std::memory_order_acquire);
    if (slot == 0 || slot / kWords != hash / kWords) return nullptr;
    return reinterpret_cast<const Entry*>(&storage->words[slot % kWords]);
  }

  std::atomic<Storage*> storage_ = nullptr;
  std::atomic<bool> is_full_ = false;
  alignas(64) uint32_t words_used_ = 1;  // Apart from what the others keep reading.
};

}  // namespace tconv
