#include "process/call_sites.h"

#include <algorithm>
#include <set>

namespace tconv {
namespace {

constexpr size_t kMostCallsJudged = 256;

struct CallSite {
  FileOffset last_byte;
  LocationId callee;  // One of them.
};

// Null unless a file was found for it by its path alone.
const Module* doubtful_module(const Binary& binary, const BinaryStore& store) {
  const auto* file = binary.as<origin::File>();
  if (file == nullptr || !file->evidence.has_return_addresses || !binary.build_id.empty())
    return nullptr;
  const Module& module = store.module_of(binary).module();
  const Architecture* architecture = module.architecture();
  const bool can_tell = architecture != nullptr && architecture->follows_call != nullptr;
  return can_tell && !module.lacks_file() ? &module : nullptr;
}

Column<Binary, std::vector<CallSite>> call_sites_in(const Profile& profile,
                                                    const Column<Binary, uint8_t>& is_doubtful) {
  Column<Location, uint8_t> is_wanted;
  for (const Location& each : profile.locations)
    is_wanted.add(each.binary ? is_doubtful[each.binary] : uint8_t{0});
  Column<Binary, std::vector<CallSite>> sites(profile.binaries.size());
  for (const auto& [parent, callee] : profile.stacks) {
    const LocationId caller = parent ? profile.stacks[parent].location : LocationId{};
    if (!caller || is_wanted[caller] == 0) continue;
    // Under the kernel lies an interrupted instruction.
    const BinaryId inner = profile.locations[callee].binary;
    if (!inner || profile.binaries[inner].in_kernel()) continue;
    is_wanted[caller] = 0;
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

// Even the right file has misfits. A trampoline is returned to at its start, and a signal or Go's
// preemption makes any instruction the caller of one and the same place.
bool has_other_calls(const Module& module, std::span<const CallSite> sites, bool are_chained) {
  const Architecture& architecture = *module.architecture();
  size_t fits = 0;
  std::set<uint32_t> callees_of_misfits;
  for (const auto& [last_byte, callee] : sites) {
    const std::optional<LinkAddress> address = module.address_of(last_byte);
    if (!address) continue;
    const CodeView code = module.code_around(*address);
    const LinkAddress next = *address + 1;
    if (architecture.follows_call(code, next.value) ||
        (architecture.has_mode_bit && architecture.follows_call(code, next.value + 1))) {
      ++fits;
      continue;
    }
    const auto function = module.function_bounds(next);
    if (function && function->first == next.value) continue;
    if (!are_chained || keeps_chain(module, *address)) callees_of_misfits.insert(callee.index);
  }
  const size_t misfits = callees_of_misfits.size();
  return misfits >= 2 && 2 * misfits > fits;
}

}  // namespace

void rule_out_by_calls(Profile& profile, const BinaryStore& store) {
  Column<Binary, uint8_t> is_doubtful;
  for (const Binary& binary : profile.binaries)
    is_doubtful.add(doubtful_module(binary, store) != nullptr ? 1 : 0);
  if (std::ranges::count(is_doubtful, 1) == 0) return;
  const Column<Binary, std::vector<CallSite>> sites = call_sites_in(profile, is_doubtful);
  const bool are_chained =
      std::ranges::count(profile.groups, StackEnd::recorded_chain, &SampleGroup::end) > 0;
  for (const BinaryId id : profile.binaries.ids()) {
    Binary& binary = profile.binaries[id];
    while (const Module* module = doubtful_module(binary, store)) {
      if (!has_other_calls(*module, sites[id], are_chained)) break;
      std::set<uint32_t>& ruled_out = binary.as<origin::File>()->evidence.ruled_out;
      if (!ruled_out.insert(module->code_checksum().value_or(0)).second) break;
    }
  }
}

}  // namespace tconv
