#include "import/firmware/plausibility.h"

#include <algorithm>
#include <set>

#include "import/firmware/snapshot_walker.h"

namespace tconv {
namespace {

// Each distinct case counts once, so that one odd place where the firmware idles decides nothing.
template <class Case>
class Tally {
 public:
  void add(const Case& each, bool is_misfit) {
    if (seen_.insert(each).second && is_misfit) ++misfits_;
  }

  Misfit judge(std::string_view what, double usual_share) const {
    constexpr double kFewestMisfits = 3;
    const double limit = std::max(kFewestMisfits, usual_share * static_cast<double>(seen_.size()));
    return {misfits_, seen_.size(), what, static_cast<double>(misfits_) / limit};
  }

 private:
  std::set<Case> seen_;
  uint64_t misfits_ = 0;
};

bool lies_in_code(const CodePlace& place) { return place.link_address().has_value(); }

bool has_instructions(const CodePlace& place) {
  return lies_in_code(place) && !place.code->lacks_file() && place.architecture() != nullptr &&
         place.architecture()->follows_call != nullptr;
}

bool is_inside_instruction(const CodePlace& place) {
  const std::optional<LinkAddress> address = place.link_address();
  const SymbolTable::Symbol* function = place.function();
  if (!address || !has_instructions(place) || function == nullptr ||
      function->has_mode_bit != place.architecture()->has_mode_bit)
    return false;
  // A file that was made from a list of symbols has only filler.
  if (place.code->content_at({function->address}) == Content::data) return false;
  return place.code->content_at(*address) == Content::data ||
         place.architecture()->splits_instruction(place.code->code_around(*address),
                                                  function->address, address->value);
}

}  // namespace

Misfit misfit_of(const firmware::Recording& recording, const FirmwareCode& code) {
  constexpr size_t kMostJudged = 4096;
  const Architecture* architecture = code.architecture();
  if (!code.has_file() || architecture == nullptr) return {};
  SnapshotWalker walker(recording, code);
  Tally<uint64_t> leaves;
  Tally<uint64_t> instructions;
  Tally<uint64_t> returns;
  Tally<SnapshotWalker::Walk> stacks;
  const size_t stride = recording.snapshots.size() / kMostJudged + 1;
  for (size_t index = 0; index < recording.snapshots.size(); index += stride) {
    const firmware::Snapshot& snapshot = recording.snapshots[index];
    if (snapshot.chain.empty()) continue;
    const uint64_t pc = architecture->without_mode_bit(snapshot.chain.front());
    leaves.add(pc, !lies_in_code(code.place_of({pc})));
    if (recording.has_exact_addresses)
      instructions.add(pc, is_inside_instruction(code.place_of({pc})));
    for (const uint64_t marked : std::span(snapshot.chain).subspan(1)) {
      const uint64_t address = architecture->without_mode_bit(marked);
      const CodePlace place = code.place_of({address - 1});
      // Some recorders take the mode bit off.
      if (has_instructions(place))
        returns.add(address, !place.ends_call(architecture->has_mode_bit) && !place.ends_call());
    }
    if (snapshot.registers.contains(architecture->stack_pointer)) {
      const SnapshotWalker::Walk walk = walker.walk(snapshot);
      stacks.add(walk, walker.went_astray(walk));
    }
  }
  // Samples in a ROM, an interrupted address within a chain, and gaps in unwind data are ordinary.
  return std::ranges::max({leaves.judge("sampled addresses lie outside its code", 0.5),
                           instructions.judge("sampled addresses start no instruction", 0.05),
                           returns.judge("return addresses follow no call", 0.4),
                           stacks.judge("stacks lead to an address that follows no call", 0.15)},
                          {}, &Misfit::severity);
}

}  // namespace tconv
