#include "stacks/stack_walker.h"

#include <elf.h>

#include <algorithm>

#include "repair/chain_repair.h"
#include "stacks/precise_unwinder.h"

namespace tconv {
namespace {

using perf::CpuMode;

constexpr uint64_t kCut = UINT64_MAX;  // In place of where a walk has ended.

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
  Walk(StackWalker& walker, const StackSource& source, MappingLookup& mappings, FrameList& frames)
      : rules_(walker.rules_),
        calls_(walker.calls_),
        is_inferred_(walker.is_inferred_),
        chain_(walker.chain_),
        addresses_(walker.addresses_),
        walk_end_(walker.walk_end_),
        last_end_(walker.last_ends_[source.thread % walker.last_ends_.size()]),
        source_(source),
        sample_(source.sample),
        kernel_(mappings.architecture()),
        process_(kernel_ != nullptr && sample_.user_word_size != 0
                     ? process_architecture(*kernel_, sample_.user_word_size)
                     : kernel_),
        mask_(kernel_ != nullptr ? kernel_->word_mask() : UINT64_MAX),
        mappings_(mappings),
        frames_(frames) {}

  StackEnd run() {
    const size_t leaf = frames_.size();
    walk_end_.positions.clear();
    is_inferred_ = false;
    if (sample_.has_ip) push(sample_.mode, std::array{RuntimeAddress{sample_.ip & mask_}});
    leaf_is_placed_ = sample_.has_ip;
    const StackEnd end = add_callers();
    if (is_precise() && sample_.has_ip) {
      correct_skid(leaf);
      drop_repaired_positions(frames_.from(leaf));
    }
    return end;
  }

 private:
  bool is_precise() const { return sample_.is_exact || source_.attr.is_precise; }

  StackEnd end_of_recorded_chain() const {
    constexpr uint16_t kKernelsDefault = 127;
    const perf::Attr& attr = source_.attr;
    if (!sample_.has_callchain) return StackEnd::no_call_graph;
    if (attr.excludes_user_chains && !attr.is_off_cpu()) return StackEnd::kernel_only;
    const perf::Words& chain = sample_.callchain;
    if (attr.most_frames == 0 || attr.most_frames == kKernelsDefault ||
        chain.size() < attr.most_frames)
      return StackEnd::recorded_chain;
    size_t frames = 0;
    for (size_t index = 0; index < chain.size(); ++index)
      frames += perf::context_marker(chain[index]) ? 0U : 1U;
    return frames == attr.most_frames ? StackEnd::depth_limit : StackEnd::recorded_chain;
  }

  // On x86, Linux overwrites the user's program counter with the precise address.
  bool has_mixed_registers(const Registers& registers) const {
    const bool is_noted = sample_.is_exact || (is_precise() && source_.attr.is_hardware());
    return is_noted && sample_.has_ip && sample_.mode == CpuMode::user &&
           (process_->elf_machine == EM_X86_64 || process_->elf_machine == EM_386) &&
           registers[kProgramCounter] == (sample_.ip & process_->word_mask());
  }

  StackEnd unwind_copy(const Registers& registers) {
    const StackCopy stack{registers[process_->stack_pointer], sample_.user_stack,
                          sample_.user_registers.order};
    if (!has_mixed_registers(registers))
      return unwind(*process_, registers, stack, mappings_, rules_, addresses_, walk_end_);
    // The interrupt came in the kernel, whose stack pointer gives no copy.
    if (stack.bytes.empty() && !sample_.callchain.empty()) {
      addresses_.push_back({registers[kProgramCounter]});
      return StackEnd::skid;
    }
    const PreciseUnwinder::Sample precise{*process_, registers, stack, sample_.is_exact,
                                          source_.attr.has_pebs_registers};
    PreciseUnwinder unwinder(precise, mappings_, rules_, calls_, addresses_, walk_end_);
    const StackEnd end = unwinder.run();
    is_inferred_ = unwinder.is_inferred();
    return end;
  }

  StackEnd add_callers() {
    if (source_.attr.has_lbr_call_stacks()) {
      add_recorded_chain(sample_.branches.empty());
      add_branch_stack();
      return StackEnd::recorded_chain;
    }
    // simpleperf unwinds on the device, and empties the copy.
    if (source_.attr.has_finished_chains && sample_.has_callchain && sample_.user_stack.empty()) {
      add_recorded_chain(true);
      return StackEnd::recorded_chain;
    }
    if (process_ == nullptr || !sample_.copies_stack || sample_.user_word_size == 0) {
      add_recorded_chain(true);
      if (sample_.copies_stack) {
        return sample_.user_word_size == 0 ? StackEnd::whole : StackEnd::no_unwind_rule;
      }
      return end_of_recorded_chain();
    }
    Registers registers = user_registers(sample_, *process_);
    if (process_->elf_machine == EM_ARM) correct_arm_program_counter(registers);
    const bool can_unwind =
        registers.has(kProgramCounter) && registers.has(process_->stack_pointer);
    add_recorded_chain(!can_unwind);
    if (!can_unwind) return StackEnd::no_unwind_rule;
    addresses_.clear();
    const StackEnd end = unwind_copy(registers);
    if (!walk_end_.positions.empty())
      last_end_ =
          end == StackEnd::copy_too_short ? kCut : walk_end_.positions.back().stack_pointer();
    const bool skips_first = repeats_leaf(CpuMode::user, addresses_.front().value);
    push(CpuMode::user, std::span(addresses_).subspan(skips_first ? 1 : 0));
    return end;
  }

  // Until 2020, an arm64 kernel put a 32-bit process's program counter only in arm64's place for
  // it, which a 32-bit recorder does not ask for.
  void correct_arm_program_counter(Registers& registers) {
    constexpr uint64_t kArm64Place = uint64_t{1} << 32;
    const uint64_t mask = sample_.user_register_mask;
    if (process_ != kernel_ && (mask & kArm64Place) != 0) {
      const auto index = static_cast<size_t>(std::popcount(mask & (kArm64Place - 1)));
      registers.set(kProgramCounter, sample_.user_registers[index] & process_->word_mask());
    } else if (sample_.has_ip && sample_.mode == CpuMode::user && !is_precise()) {
      registers.set(kProgramCounter, sample_.ip & process_->word_mask());
    } else if (process_ != kernel_ && mappings_.in_user({registers[kProgramCounter]}) == nullptr) {
      registers.forget(kProgramCounter);
    }
  }

  // Whether a chain's entry only repeats the sample's address, as the first in the sample's own
  // mode does. That entry is kept aside, since it differs from a precise address by the skid.
  bool repeats_leaf(CpuMode mode, uint64_t address) {
    if (!leaf_is_placed_) return false;
    leaf_is_placed_ = false;
    if (mode == sample_.mode) interrupted_ = RuntimeAddress{address};
    return mode == sample_.mode;
  }

  void correct_skid(size_t leaf) {
    const auto frame_at = [this](RuntimeAddress address) {
      return MappedFrame{address, mappings_.in_mode(sample_.mode, address)};
    };
    std::optional<SkidRepair> repair;
    if (sample_.mode == CpuMode::user && source_.attr.has_lbr_call_stacks() &&
        !sample_.branches.empty()) {
      repair = repair_lbr_skid(frames_.from(leaf), frame_at({sample_.branches[1] & mask_}), calls_);
    } else if (interrupted_ && interrupted_->value != (sample_.ip & mask_)) {
      repair = repair_skid(frames_.from(leaf), frame_at(*interrupted_), calls_);
    } else {
      return;
    }
    is_inferred_ |= repair && !repair->other_leaf;
    if (!repair) return;
    if (repair->other_leaf) frames_.from(leaf).front() = *repair->other_leaf;
    frames_.erase(leaf + 1, repair->dropped_callers);
    if (repair->added_caller) frames_.insert(leaf + 1, *repair->added_caller);
  }

  // Keeps the stack positions of only those outer frames that the repair has left as they were.
  void drop_repaired_positions(std::span<const MappedFrame> frames) {
    std::vector<FramePosition>& positions = walk_end_.positions;
    size_t kept = 0;
    while (kept < std::min(positions.size(), frames.size()) &&
           frames[frames.size() - 1 - kept].address == addresses_[addresses_.size() - 1 - kept])
      ++kept;
    positions.erase(positions.begin(), positions.end() - static_cast<ptrdiff_t>(kept));
  }

  void push(CpuMode mode, std::span<const RuntimeAddress> addresses) {
    MappedFrame* frame = frames_.room_for(addresses.size());
    for (const RuntimeAddress address : addresses) {
      frame->address = address;
      frame++->mapping = mappings_.in_mode(mode, address);
    }
    frames_.end_at(frame);
  }

  void add_recorded_chain(bool with_user_frames) {
    const perf::Words& chain = sample_.callchain;
    // A sample of user code has kernel frames only if the thread entered the kernel during the
    // skid.
    const bool with_kernel_frames = !sample_.has_ip || sample_.mode != CpuMode::user;
    CpuMode mode = sample_.mode;
    for (size_t begin = 0, end = 0; begin < chain.size(); begin = ++end) {
      while (end < chain.size() && !perf::context_marker(chain[end])) ++end;
      if (end > begin && (mode == CpuMode::user ? with_user_frames : with_kernel_frames)) {
        add_context(mode, {chain.bytes.subspan(8 * begin, 8 * (end - begin)), chain.order});
      }
      if (end == chain.size() || chain[end] == perf::kDeferredContext) break;
      mode = perf::context_marker(chain[end]).value_or(mode);
    }
    if (with_user_frames && !source_.deferred_chain.empty())
      add_context(CpuMode::user, source_.deferred_chain);
  }

  // An LBR call stack lists the calls that have not returned. Beneath kernel frames, the newest
  // call's target stands for the user's program counter.
  void add_branch_stack() {
    const perf::Words branches = sample_.branches;
    if (branches.empty()) return;
    addresses_.clear();
    if (!sample_.has_ip || sample_.mode != CpuMode::user)
      addresses_.push_back({branches[1] & mask_});
    for (size_t at = 0; at < branches.size(); at += 3) addresses_.push_back({branches[at] & mask_});
    push(CpuMode::user, addresses_);
  }

  void add_context(CpuMode mode, const perf::Words& entries) {
    const Architecture* architecture = mode == CpuMode::user ? process_ : kernel_;
    if (architecture == nullptr || architecture->recorded_link == RecordedLink::unused ||
        source_.attr.has_finished_chains) {
      return add_entries(mode, architecture, entries);
    }
    chain_.clear();
    for (size_t index = 0; index < entries.size(); ++index)
      chain_.push_back(entries[index] & mask_);
    repair_link(mode, *architecture);
    add_entries(mode, architecture, std::span<const uint64_t>(chain_));
  }

  // A context starts with an interrupted instruction, and goes on with return addresses.
  template <class Entries>
  void add_entries(CpuMode mode, const Architecture* architecture, const Entries& entries) {
    const uint64_t mask = architecture != nullptr ? architecture->without_mode_bit(mask_) : mask_;
    const bool has_stepped_back = source_.attr.has_finished_chains;
    MappedFrame* frame = frames_.room_for(entries.size());
    for (size_t index = 0, count = entries.size(); index < count; ++index) {
      const uint64_t entry = entries[index];
      if (entry == kMissingCaller) {
        *frame++ = {};
      } else if ((entry & mask_) != 0 && !repeats_leaf(mode, entry & mask)) {
        frame->address =
            (index == 0 || has_stepped_back ? FrameAddress::interrupted_at(entry & mask)
                                            : FrameAddress::returning_to(entry & mask))
                .instruction();
        frame->mapping = mappings_.in_mode(mode, frame->address);
        ++frame;
      }
    }
    frames_.end_at(frame);
  }

  void repair_link(CpuMode mode, const Architecture& architecture) {
    if (mode == CpuMode::user) {
      is_inferred_ |= repair_user_link(
          architecture, user_registers(sample_, architecture).find(architecture.return_register),
          mappings_, rules_, chain_);
    } else if (mode == CpuMode::kernel && architecture.recorded_link == RecordedLink::after_leaf &&
               chain_.size() > 2) {
      repair_kernel_link(mappings_.in_kernel({chain_[0]})->image->kernel_functions(), chain_);
    }
  }

  RuleCache& rules_;
  CallFinder& calls_;
  bool& is_inferred_;
  std::vector<uint64_t>& chain_;  // As recorded.
  std::vector<RuntimeAddress>& addresses_;
  WalkEnd& walk_end_;
  uint64_t& last_end_;
  const StackSource& source_;
  const perf::Sample& sample_;
  const Architecture* kernel_;
  const Architecture* process_;
  uint64_t mask_;
  MappingLookup& mappings_;
  FrameList& frames_;
  bool leaf_is_placed_ = false;
  std::optional<RuntimeAddress> interrupted_;  // The chain's entry that repeats_leaf() dropped.
};

void StackWalker::prefetch_outer_frames(const perf::Sample& sample, uint32_t thread,
                                        const Architecture* architecture) const {
  constexpr uint64_t kLine = 64;
  constexpr uint64_t kOuterFrames = 10 * kLine;
  if (sample.user_stack.empty() || architecture == nullptr) return;
  const uint64_t last_end = last_ends_[thread % last_ends_.size()];
  if (last_end == kCut) {
    const size_t size = std::min<size_t>(sample.user_stack.size(), 16 << 10);
    for (size_t at = 1024; at < size; at += kLine) prefetch_memory(&sample.user_stack[at]);
    return;
  }
  const std::span<const Register> sampled = architecture->sampled_registers;
  const uint64_t bit =
      uint64_t{1} << (std::ranges::find(sampled, architecture->stack_pointer) - sampled.begin());
  if ((sample.user_register_mask & bit) == 0) return;
  const uint64_t stack_pointer = sample.user_registers[static_cast<size_t>(
      std::popcount(sample.user_register_mask & (bit - 1)))];
  const uint64_t end = last_end - stack_pointer;
  if (end < kOuterFrames || end >= sample.user_stack.size()) return;
  for (uint64_t back = 0; back < kOuterFrames; back += kLine)
    prefetch_memory(&sample.user_stack[end - back]);
}

StackEnd StackWalker::walk(const StackSource& source, MappingLookup& mappings, FrameList& frames) {
  return Walk(*this, source, mappings, frames).run();
}

}  // namespace tconv
