#include "file_checks/call_sites.h"

#include <algorithm>
#include <set>

#include "file_checks/return_addresses.h"
#include "profile/parallel_search.h"

namespace tconv {
namespace {

constexpr size_t kMostCallsJudged = 256;

struct CallSite {
  FileOffset last_byte;
  LocationId callee;  // Any one of the call's callees.
};

bool can_tell_calls(const Module& module) {
  return module.architecture() != nullptr && !module.lacks_file();
}

// Whether the binary's files were found by path or name alone, with no build id to confirm them.
bool has_doubtful_files(const Binary& binary, const BinaryStore& store) {
  const auto* file = binary.as<origin::File>();
  return file != nullptr && file->evidence.has_return_addresses && binary.build_id.empty() &&
         (can_tell_calls(store.module_of(binary).module()) || !store.rivals_for(binary).empty());
}

Column<Binary, std::vector<CallSite>> call_sites_in(const Profile& profile,
                                                    const Column<Binary, uint8_t>& is_doubtful,
                                                    ThreadPool& pool) {
  Column<Location, uint8_t> is_wanted;
  for (const Location& each : profile.locations)
    is_wanted.add(each.binary ? is_doubtful[each.binary] : uint8_t{0});
  Column<Binary, std::vector<CallSite>> sites(profile.binaries.size());
  // The caller of a counted tail call is a jump.
  Column<Stack, uint8_t> is_tail_call(profile.stacks.size());
  if (std::ranges::count(profile.events, Counted::tail_calls, &Event::counted) > 0) {
    for (const SampleGroup& group : profile.groups) {
      if (group.stack && profile.events[group.event].counted == Counted::tail_calls)
        is_tail_call[group.stack] = 1;
    }
  }
  const auto ends_in_wanted_call = [&](StackId stack) {
    const auto& [parent, callee] = profile.stacks[stack];
    if (!parent || is_wanted[profile.stacks[parent].location] == 0 || is_tail_call[stack] != 0)
      return false;
    // The user frame beneath kernel frames is an interrupted instruction, and no call.
    const BinaryId inner = profile.locations[callee].binary;
    return inner && !profile.binaries[inner].in_kernel();
  };
  for (const StackId stack : ids_where<Stack>(profile.stacks.size(), pool, ends_in_wanted_call)) {
    const auto& [parent, callee] = profile.stacks[stack];
    const LocationId caller = profile.stacks[parent].location;
    if (std::exchange(is_wanted[caller], 0) == 0) continue;
    std::vector<CallSite>& own = sites[profile.locations[caller].binary];
    if (own.size() < kMostCallsJudged) own.push_back({{profile.locations[caller].offset}, callee});
  }
  return sites;
}

// Where code keeps no frame pointer, the kernel's chains pick up whatever lies on the stack.
bool keeps_chain(const Module& module, LinkAddress address) {
  const Architecture& architecture = *module.architecture();
  const RecordedLink link = architecture.recorded_link;
  if (link == RecordedLink::sampled_apart || link == RecordedLink::after_leaf) return true;
  const std::optional<FrameRule> rule = module.rule_at(address, AddressKind::return_address);
  return rule && rule->cfa_register != architecture.stack_pointer;
}

// Whether too many return addresses follow no call. Even the right file has some: a trampoline is
// returned to at its start, and a signal or Go's preemption makes any instruction the caller of one
// and the same place. So such addresses count once for each callee.
bool has_other_calls(const Module& module, std::span<const CallSite> sites, bool are_chained) {
  size_t fits = 0;
  std::set<uint32_t> callees_of_misfits;
  for (const auto& [last_byte, callee] : sites) {
    const std::optional<LinkAddress> address = module.address_of(last_byte);
    if (!address) continue;
    // A precise sample's caller is put at its function's start if several calls fit.
    if (const auto own = module.function_bounds(*address); own && own->first == address->value)
      continue;
    if (ends_call_in_any_mode(module, *address)) {
      ++fits;
      continue;
    }
    const LinkAddress next = *address + 1;
    const auto function = module.function_bounds(next);
    if (function && function->first == next.value) continue;
    if (!are_chained || keeps_chain(module, *address)) callees_of_misfits.insert(callee.index);
  }
  const size_t misfits = callees_of_misfits.size();
  return misfits >= fewest_bad_return_addresses(fits + misfits, /*tolerated=*/1);
}

}  // namespace

void rule_out_by_calls(Profile& profile, const BinaryStore& store, ThreadPool& pool) {
  Column<Binary, uint8_t> is_doubtful;
  for (const Binary& binary : profile.binaries)
    is_doubtful.add(has_doubtful_files(binary, store) ? 1 : 0);
  if (std::ranges::count(is_doubtful, 1) == 0) return;
  const Column<Binary, std::vector<CallSite>> sites = call_sites_in(profile, is_doubtful, pool);
  const bool are_chained =
      std::ranges::any_of(profile.groups, is_recorded_chain, &SampleGroup::end);
  for (const BinaryId id : profile.binaries.ids()) {
    Binary& binary = profile.binaries[id];
    if (is_doubtful[id] == 0) continue;
    origin::File& file = *binary.as<origin::File>();
    const auto rule_out = [&](const Module& module) {
      return can_tell_calls(module) && has_other_calls(module, sites[id], are_chained) &&
             file.evidence.ruled_out.insert(module.code_checksum().value_or(0)).second;
    };
    // With a file ruled out, the search finds the next.
    for (bool has_changed = true; has_changed;) {
      const std::vector<ElfFilePtr>& rivals = store.rivals_for(binary);
      has_changed = rule_out(store.module_of(binary).module());
      for (const ElfFilePtr& rival : rivals) {
        const Module module(rival, [&rival] { return rival.get(); }, file.first_mapped);
        has_changed = rule_out(module) || has_changed;
      }
    }
  }
}

}  // namespace tconv
