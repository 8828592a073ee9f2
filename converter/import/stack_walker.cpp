#include "import/stack_walker.h"

#include "unwind/chain_repair.h"
#include "unwind/unwinder.h"

namespace tconv {
namespace {

using perf::CpuMode;

// Finds mappings. Neighbouring frames are mostly in the same one.
class Attribution final : public CodeMap {
 public:
  explicit Attribution(const SampleSurroundings& surroundings) : surroundings_(surroundings) {}

  const Mapping* in_user(uint64_t address) {
    if (last_ == nullptr || !last_->contains(address)) last_ = surroundings_.user.find(address);
    return last_;
  }

  const Mapping* in_kernel(uint64_t address) {
    const KernelSpace& space = surroundings_.kernel;
    if (const Mapping* module = space.modules.find(address)) return module;
    return space.kernel.contains(address) ? &space.kernel : &space.elsewhere;
  }

  // A guest's or hypervisor's addresses mean nothing in the host's maps.
  const Mapping* in_mode(CpuMode mode, uint64_t address) {
    if (mode == CpuMode::user) return in_user(address);
    return mode == CpuMode::kernel && address != UINT64_MAX ? in_kernel(address) : nullptr;
  }

  CodePlace place_of(uint64_t address) override {
    const Mapping* mapping = in_user(address);
    if (mapping == nullptr) return {};
    const Image& image = *mapping->image;
    return {true, image.has_user_file() ? &image.located().module : nullptr,
            mapping->offset_of(address)};
  }

 private:
  const SampleSurroundings& surroundings_;
  const Mapping* last_ = nullptr;
};

Registers user_registers(const perf::Sample& sample, const Architecture& architecture) {
  Registers registers;
  size_t index = 0;
  for (uint64_t mask = sample.user_register_mask; mask != 0; mask &= mask - 1, ++index) {
    const auto number = static_cast<size_t>(std::countr_zero(mask));
    if (number >= architecture.sampled_registers.size()) break;
    const Register which = architecture.sampled_registers[number];
    if (which != kNoRegister) {
      registers.set(which, sample.user_registers[index] & architecture.word_mask());
    }
  }
  return registers;
}

}  // namespace

class StackWalker::Walk {
 public:
  Walk(StackWalker& walker, const perf::Sample& sample, const SampleSurroundings& surroundings,
       std::vector<MappedFrame>& frames)
      : rules_(walker.rules_),
        addresses_(walker.addresses_),
        sample_(sample),
        kernel_(surroundings.architecture),
        process_(kernel_ != nullptr && sample.user_word_size != 0
                     ? process_architecture(*kernel_, sample.user_word_size)
                     : kernel_),
        mask_(kernel_ != nullptr ? kernel_->word_mask() : UINT64_MAX),
        attribution_(surroundings),
        frames_(frames) {}

  StackEnd run() {
    if (sample_.ip) push(sample_.mode, *sample_.ip & mask_);
    leaf_is_placed_ = sample_.ip.has_value();
    if (process_ == nullptr || !sample_.copies_stack || sample_.user_word_size == 0) {
      add_recorded_chain(true);
      if (sample_.copies_stack) {
        return sample_.user_word_size == 0 ? StackEnd::whole : StackEnd::no_unwind_rule;
      }
      return sample_.has_callchain ? StackEnd::recorded_chain : StackEnd::no_call_graph;
    }
    const Registers registers = user_registers(sample_, *process_);
    const bool can_unwind =
        registers.has(kProgramCounter) && registers.has(process_->stack_pointer);
    add_recorded_chain(!can_unwind);
    if (!can_unwind) return StackEnd::no_unwind_rule;
    addresses_.clear();
    const StackCopy stack{registers[process_->stack_pointer], sample_.user_stack,
                          sample_.user_registers.order};
    const StackEnd end = unwind(*process_, registers, stack, attribution_, rules_, addresses_);
    for (const uint64_t address : addresses_) add(CpuMode::user, address);
    return end;
  }

 private:
  // The first address in the sample's own mode repeats the sample's, but less precisely.
  void add(CpuMode mode, uint64_t address) {
    if (std::exchange(leaf_is_placed_, false) && mode == sample_.mode) return;
    push(mode, address);
  }

  void push(CpuMode mode, uint64_t address) {
    MappedFrame& frame = frames_.emplace_back();
    frame.address = address;
    frame.mapping = attribution_.in_mode(mode, address);
  }

  void add_recorded_chain(bool with_user_frames) {
    CpuMode mode = sample_.mode;
    const auto end_context = [&] {
      if (!addresses_.empty() && (with_user_frames || mode != CpuMode::user)) add_context(mode);
      addresses_.clear();
    };
    addresses_.clear();
    for (size_t index = 0; index < sample_.callchain.size(); ++index) {
      const uint64_t entry = sample_.callchain[index];
      if (entry == perf::kDeferredContext) break;
      if (const std::optional<CpuMode> next = perf::context_marker(entry)) {
        end_context();
        mode = *next;
      } else {
        addresses_.push_back(entry & mask_);
      }
    }
    end_context();
  }

  // A context starts with an interrupted instruction, and goes on with return addresses.
  void add_context(CpuMode mode) {
    const Architecture* architecture = mode == CpuMode::user ? process_ : kernel_;
    if (architecture != nullptr && architecture->recorded_link != RecordedLink::unused) {
      repair(mode, *architecture);
    }
    for (size_t index = 0; index < addresses_.size(); ++index) {
      uint64_t address = addresses_[index];
      if (address == kMissingCaller) {
        frames_.emplace_back();
      } else if (address != 0) {
        if (architecture != nullptr) address = architecture->without_mode_bit(address);
        add(mode, address - (index == 0 ? 0 : 1));
      }
    }
  }

  void repair(CpuMode mode, const Architecture& architecture) {
    if (mode == CpuMode::user) {
      repair_chain(architecture,
                   user_registers(sample_, architecture).find(architecture.return_register),
                   attribution_, rules_, addresses_);
    } else if (mode == CpuMode::kernel && architecture.recorded_link == RecordedLink::after_leaf &&
               addresses_.size() > 2) {
      // The kernel has no unwind data, but a link into the leaf's own function is stale.
      const SymbolTable& symbols =
          attribution_.in_kernel(addresses_[0])->image->kernel_symbols().table;
      const SymbolTable::Symbol* leaf = symbols.find(addresses_[0]);
      if (addresses_[1] == addresses_[2] ||
          (leaf != nullptr && symbols.find(addresses_[1] - 1) == leaf)) {
        addresses_[1] = 0;
      }
    }
  }

  RuleCache& rules_;
  std::vector<uint64_t>& addresses_;
  const perf::Sample& sample_;
  const Architecture* kernel_;
  const Architecture* process_;
  uint64_t mask_;
  Attribution attribution_;
  std::vector<MappedFrame>& frames_;
  bool leaf_is_placed_ = false;
};

StackEnd StackWalker::walk(const perf::Sample& sample, const SampleSurroundings& surroundings,
                           std::vector<MappedFrame>& frames) {
  return Walk(*this, sample, surroundings, frames).run();
}

}  // namespace tconv
