#include "sources/listed_names.h"
#include "sources/source_list.h"

namespace tconv {

// Code that the kernel generated is one function, and its path is its name.
std::unique_ptr<NameSource> kernel_function_names(const BinaryIdentity& binary,
                                                  const BinaryStore& /*store*/) {
  const auto* function = binary.as<origin::KernelFunction>();
  if (function == nullptr) return nullptr;
  return listed_names(std::make_shared<SymbolList>(SymbolList{{0, function->size, binary.path}}),
                      0);
}

}  // namespace tconv
