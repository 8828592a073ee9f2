#include "base/hash.h"

#include <llvm/Support/xxhash.h>

namespace tconv {

uint64_t hash_of_text(std::string_view text) { return llvm::xxh3_64bits(llvm::StringRef(text)); }

}  // namespace tconv
