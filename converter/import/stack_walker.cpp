#include "import/stack_walker.h"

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
  MappedFrame frame(CpuMode mode, uint64_t address) {
    if (mode == CpuMode::user) return {address, in_user(address)};
    return {address,
            mode == CpuMode::kernel && address != UINT64_MAX ? in_kernel(address) : nullptr};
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

StackEnd StackWalker::walk(const perf::Sample& sample, const SampleSurroundings& surroundings,
                           std::vector<MappedFrame>& frames) {
  Attribution attribution(surroundings);
  const Architecture* kernel = surroundings.architecture;
  const uint64_t mask = kernel != nullptr ? kernel->word_mask() : UINT64_MAX;
  const Architecture* process = kernel != nullptr && sample.user_word_size != 0
                                    ? process_architecture(*kernel, sample.user_word_size)
                                    : nullptr;
  const Registers registers = process != nullptr ? user_registers(sample, *process) : Registers{};
  const bool unwinds = sample.copies_stack && process != nullptr &&
                       registers.has(kProgramCounter) && registers.has(process->stack_pointer);

  // The first address of each context is an interrupted instruction, and the others are return
  // addresses. That of the sample's own context repeats its address, but less precisely.
  user_addresses_.clear();
  const bool user_leaf = sample.ip && sample.mode == CpuMode::user;
  if (sample.ip && !user_leaf) frames.push_back(attribution.frame(sample.mode, *sample.ip & mask));
  CpuMode mode = sample.mode;
  bool first = true;
  for (size_t index = 0; index < sample.callchain.size(); ++index) {
    const uint64_t entry = sample.callchain[index];
    if (const std::optional<CpuMode> context = perf::context_marker(entry)) {
      first = first || *context != mode;
      mode = *context;
      continue;
    }
    const bool is_first = std::exchange(first, false);
    const uint64_t address = (entry & mask) - (is_first ? 0 : 1);
    if (entry == 0) continue;
    if (mode == CpuMode::user) {
      user_addresses_.push_back(address);
    } else if (!is_first || !sample.ip || mode != sample.mode) {
      frames.push_back(attribution.frame(mode, address));
    }
  }

  StackEnd end = sample.has_callchain ? StackEnd::recorded_chain : StackEnd::no_call_graph;
  if (unwinds) {
    user_addresses_.clear();
    const StackCopy stack{registers[process->stack_pointer], sample.user_stack,
                          sample.user_registers.order};
    end = unwinder_.unwind(*process, registers, stack, attribution, user_addresses_);
  } else if (sample.copies_stack) {
    end = sample.user_word_size == 0 ? StackEnd::whole : StackEnd::no_unwind_rule;
  }
  if (user_leaf) {
    if (user_addresses_.empty()) user_addresses_.emplace_back();
    user_addresses_.front() = *sample.ip & mask;
  }
  for (const uint64_t address : user_addresses_) {
    frames.push_back(attribution.frame(CpuMode::user, address));
  }
  return end;
}

}  // namespace tconv
