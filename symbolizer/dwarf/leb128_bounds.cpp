// LLVM reads a LEB128 number from outside its section if the offset is already past the end, which
// a damaged block length brings about. It does so in many places that offer no hook, so the linker
// sends those calls here: see --wrap in CMakeLists.txt.

#include <llvm/Support/DataExtractor.h>

namespace tconv::dwarf {

using llvm::DataExtractor;

uint64_t llvm_unsigned(const DataExtractor*, uint64_t*,
                       llvm::Error*) asm("__real_" TCONV_GET_ULEB128);
int64_t llvm_signed(const DataExtractor*, uint64_t*, llvm::Error*) asm("__real_" TCONV_GET_SLEB128);
uint64_t bounded_unsigned(const DataExtractor* data, uint64_t* offset,
                          llvm::Error* error) asm("__wrap_" TCONV_GET_ULEB128);
int64_t bounded_signed(const DataExtractor* data, uint64_t* offset,
                       llvm::Error* error) asm("__wrap_" TCONV_GET_SLEB128);

// At the very end, LLVM does report the error.
uint64_t bounded_unsigned(const DataExtractor* data, uint64_t* offset, llvm::Error* error) {
  uint64_t end = data->size();
  return llvm_unsigned(data, *offset > end ? &end : offset, error);
}

int64_t bounded_signed(const DataExtractor* data, uint64_t* offset, llvm::Error* error) {
  uint64_t end = data->size();
  return llvm_signed(data, *offset > end ? &end : offset, error);
}

}  // namespace tconv::dwarf
