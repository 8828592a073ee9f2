#include "builder/known_chains.h"

#include <algorithm>

namespace tconv {

KnownChains::~KnownChains() {
  if (Storage* storage = storage_.load()) LargeAllocator<Storage>().deallocate(storage, 1);
}

// No entry is ever freed, since another thread may be reading it.
void KnownChains::add(const Entry& entry) {
  const std::string_view chain = entry.chain.entries;
  const auto words = static_cast<uint32_t>((sizeof(Entry) + chain.size()) / sizeof(uint64_t));
  if (words > kWords - words_used_) return is_full_.store(true, std::memory_order_relaxed);
  if (find(entry.chain, entry.space) != nullptr) return;
  Storage* storage = storage_.load(std::memory_order_relaxed);
  if (storage == nullptr) {
    storage = new (LargeAllocator<Storage>().allocate(1)) Storage;
    storage_.store(storage, std::memory_order_release);
  }
  auto* copy = new (&storage->words[words_used_]) Entry(entry);
  auto* text = reinterpret_cast<char*>(copy + 1);
  std::ranges::copy(chain, text);
  copy->chain.entries = {text, chain.size()};
  const uint32_t hash = hash_in(entry.chain, entry.space);
  storage->slots[hash % kSlots].store(hash / kWords * kWords + words_used_,
                                      std::memory_order_release);
  words_used_ += words;
}

}  // namespace tconv
