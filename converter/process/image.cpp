#include "process/image.h"

namespace tconv {

const LocatedModule& Image::located() const {
  return located_.get([this] {
    return LocatedModule(finder_.find({key_.path, key_.build_id, *key_.machine, key_.word_size}));
  });
}

const KernelSymbols& Image::kernel_symbols() const {
  const Image& kernel = key_.kernel != nullptr ? *key_.kernel : *this;
  const ImageKey& key = kernel.key_;
  return kernel.kernel_symbols_.get([&] {
    return find_kernel_symbols({*key.machine, key.build_id, key.base_symbol, key.base_address},
                               finder_);
  });
}

}  // namespace tconv
