#pragma once

#include <array>

#include "import/perf_mappings.h"
#include "perf/record.h"
#include "unwind/code_map.h"

namespace tconv {

// What was where when some samples were taken. One thread uses it at a time.
class Surroundings final : public CodeMap {
 public:
  Surroundings(const Architecture* architecture, const KernelSpace& kernel, const CodeSpaces& user)
      : architecture_(architecture), kernel_(kernel), user_(user) {}

  // The kernel's. Null if unknown.
  const Architecture* architecture() const { return architecture_; }

  // Stacks go back and forth between a few mappings, in no order that a processor could predict.
  const Mapping* in_user(uint64_t address) {
    const Mapping* found = nullptr;
    for (const Recent& recent : recent_) {
      found = address - recent.start < recent.size ? recent.mapping : found;
    }
    if (found != nullptr) return found;
    found = user_.files.find(address);
    if (found == nullptr) return nullptr;
    if (!user_.jit.empty() && found->image->key().kind == BinaryKind::anonymous) {
      const Mapping* function = user_.jit.find(address);
      return function != nullptr ? function : found;
    }
    recent_[next_++ % recent_.size()] = {found->start, found->end - found->start, found};
    return found;
  }

  const Mapping* in_kernel(uint64_t address) const {
    if (const Mapping* module = kernel_.modules.find(address)) return module;
    return kernel_.kernel.contains(address) ? &kernel_.kernel : &kernel_.elsewhere;
  }

  // A guest's or hypervisor's addresses mean nothing in the host's maps.
  const Mapping* in_mode(perf::CpuMode mode, uint64_t address) {
    if (mode == perf::CpuMode::user) return in_user(address);
    return mode == perf::CpuMode::kernel && address != UINT64_MAX ? in_kernel(address) : nullptr;
  }

  CodePlace place_of(uint64_t address) override {
    const Mapping* mapping = in_user(address);
    if (mapping == nullptr) return {};
    const Image& image = *mapping->image;
    return {true, image.has_user_file() ? &image.located().module : nullptr,
            mapping->offset_of(address), image.key().jit.get()};
  }

 private:
  struct Recent {
    uint64_t start = 0;
    uint64_t size = 0;
    const Mapping* mapping = nullptr;
  };

  const Architecture* architecture_;
  const KernelSpace& kernel_;
  const CodeSpaces& user_;
  std::array<Recent, 4> recent_;
  size_t next_ = 0;
};

}  // namespace tconv
