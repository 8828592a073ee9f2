#include "annotate/binary_listing.h"

#include <fmt/format.h>

#include <algorithm>

#include "disassembly/function_code.h"
#include "elf/elf_file.h"
#include "sources/jit_names.h"
#include "sources/source_list.h"

namespace tconv {
namespace {

constexpr uint64_t kLongestListing = 4 << 20;  // Bytes of one function.

// A JIT function placed at the address where it ran, so that its branch targets read as they did.
class PlacedCode final : public Code {
 public:
  explicit PlacedCode(const CodeView& view) : view_(view) {}

  std::optional<LinkAddress> address_of(FileOffset /*offset*/) const override {
    return std::nullopt;
  }
  std::optional<FrameRule> rule_at(LinkAddress /*address*/, AddressKind /*kind*/) const override {
    return std::nullopt;
  }
  CodeView code_around(LinkAddress /*address*/) const override { return view_; }

 private:
  CodeView view_;
};

uint64_t first_address_of(const JitCode& jit, uint64_t start) {
  for (const jit::Placement& placement : jit.log().placements) {
    if (jit.offset_of(placement.function) == start) return placement.address;
  }
  return start;
}

std::string with_distance(const std::string& name, uint64_t distance) {
  return distance == 0 ? name : fmt::format("{}+{:#x}", name, distance);
}

}  // namespace

BinaryListing::BinaryListing(const Profile& profile, const BinaryStore& store, BinaryId binary,
                             const NamingOptions& naming, ThreadPool& pool)
    : profile_(profile), naming_(naming), pool_(pool) {
  const Binary* own = binary ? &profile_.binaries[binary] : nullptr;
  if (const auto* jit = own != nullptr ? own->as<origin::Jit>() : nullptr) {
    // Only open what the import has read: a raw profile must not choose a file on this machine.
    if (own->was_read)
      jit_ = JitCode::try_open(jit->file, {own->path, find_architecture(profile_.architecture)});
    open_jit_file();
  } else if (own != nullptr && own->has_files()) {
    sources_ = name_sources_of(*own, store);
    open_file(placement_.emplace(*own, store), *own);
  } else {
    why_no_code_ = "the input has only names for it; give the capture, or a raw profile";
  }
}

void BinaryListing::open_file(const Placement& placement, const Binary& binary) {
  const Module& module = placement.located().module();
  if (!placement.is_known() || module.lacks_file()) {
    why_no_code_ =
        fmt::format("{} was not found; give it with {}", binary.path,
                    binary.kind() == BinaryKind::kernel ? "--vmlinux" : options_for(binary));
  } else if (module.architecture() == nullptr) {
    why_no_code_ = "tconv does not know its architecture";
  } else {
    code_ = &module;
    disassembler_ = std::make_unique<Disassembler>(
        *module.architecture(), module.binary()->target().order, module.binary());
  }
}

void BinaryListing::open_jit_file() {
  if (!jit_ || !jit::is_jitdump(jit_->bytes()) || jit_->architecture() == nullptr) {
    why_no_code_ = "only a jitdump holds a JIT's code; give a capture that has one";
    return;
  }
  code_ = jit_.get();
  sources_ = {jit_names(jit_)};
  disassembler_ = std::make_unique<Disassembler>(*jit_->architecture(), jit_->log().order, nullptr);
}

std::optional<uint64_t> BinaryListing::address_of(uint64_t offset) const {
  if (!placement_) return offset;
  const std::optional<LinkAddress> address = placement_->link_address({offset});
  return address ? std::optional(address->value) : std::nullopt;
}

void BinaryListing::add_piece(uint64_t address, uint64_t offset,
                              std::map<uint64_t, Piece>& pieces) const {
  const SymbolTable::Symbol* symbol = code_->function_at({address});
  const auto bounds = symbol != nullptr ? std::pair(symbol->address, symbol->address + symbol->size)
                                        : code_->function_bounds({address});
  if (bounds)
    pieces.try_emplace(bounds->first,
                       Piece{std::min(bounds->second, bounds->first + kLongestListing),
                             offset - (address - bounds->first)});
}

std::string BinaryListing::name_of(uint64_t address) const {
  const SymbolTable::Symbol* symbol = code_->function_at({address});
  if (symbol == nullptr || symbol->name.empty()) return "";
  const bool is_cold =
      symbol->name.find(".cold") != std::string_view::npos && naming_.style != NameStyle::raw;
  return with_distance(display_name(symbol->name, naming_.style) + (is_cold ? ".cold" : ""),
                       address - symbol->address);
}

bool BinaryListing::is_cold_part(uint64_t address, uint64_t of_function) const {
  const SymbolTable::Symbol* part = code_->function_at({address});
  const SymbolTable::Symbol* whole = code_->function_at({of_function});
  if (part == nullptr || whole == nullptr) return false;
  const auto stem = [](std::string_view name) { return name.substr(0, name.find(".cold")); };
  return part->name != whole->name && stem(part->name) == stem(whole->name);
}

void BinaryListing::decode(uint64_t start, const Piece& piece,
                           LargeVector<AnnotatedInstruction>& listing) {
  const uint64_t shown = jit_ ? first_address_of(*jit_, start) : start;
  CodeView view = code_->code_around({start});
  view.start += shown - start;
  const PlacedCode placed(view);
  const uint64_t size = piece.end - start;
  const std::string& symbol = symbols_.emplace_back(
      jit_ ? std::string(jit_->table_for({&start, 1}).find(start)->name) : name_of(start));
  for (Instruction& decoded :
       disassemble(jit_ ? placed : *code_, shown, shown + size, *disassembler_)) {
    AnnotatedInstruction& each =
        listing.emplace_back(AnnotatedInstruction{std::move(decoded), symbol, shown});
    if (!each.target) continue;
    const bool is_inside = *each.target - shown < size;
    if (is_inside || !jit_)
      each.target_name =
          is_inside ? with_distance(symbol, *each.target - shown) : name_of(*each.target);
  }
}

void BinaryListing::add_chains(std::span<AnnotatedInstruction> instructions,
                               std::span<const FileOffset> offsets) {
  names_ = look_up_in_turn(sources_, offsets, naming_, pool_);
  for (const FoundNames& found : names_) {
    for (size_t index = 0; index < found.selection.positions.size(); ++index)
      instructions[found.selection.positions[index]].chain = found.names->entries()[index].frames;
  }
}

LargeVector<AnnotatedInstruction> BinaryListing::list(const LocationCosts& costs) {
  if (code_ == nullptr) return {};
  symbols_.clear();
  std::vector<std::pair<uint64_t, const PlaceCost*>> by_offset;
  by_offset.reserve(costs.size());
  for (const auto& [location, cost] : costs)
    by_offset.emplace_back(profile_.locations[location].offset, &cost);
  std::ranges::sort(by_offset);
  std::map<uint64_t, Piece> pending;
  for (const auto& [offset, cost] : by_offset) {
    if (const std::optional<uint64_t> address = address_of(offset))
      add_piece(*address, offset, pending);
  }

  uint64_t bytes = 0;
  for (const auto& [start, piece] : pending) bytes += piece.end - start;
  LargeVector<AnnotatedInstruction> all;
  all.reserve(std::min(bytes / 2, kLongestListing));
  std::vector<FileOffset> offsets;
  for (std::set<uint64_t> done; !pending.empty();) {
    const auto [start, piece] = *pending.begin();
    pending.erase(start);
    if (!done.insert(start).second) continue;
    uint64_t offset = piece.offset;
    auto cost = std::ranges::lower_bound(by_offset, offset, {},
                                         [](const auto& each) { return each.first; });
    decode(start, piece, all);
    for (size_t index = offsets.size(); index < all.size(); ++index) {
      AnnotatedInstruction& each = all[index];
      if (each.target && is_cold_part(*each.target, start))
        add_piece(*each.target, piece.offset + (*each.target - start), pending);
      // A caller's location is the last byte of its call instruction, so take the whole range.
      for (; cost != by_offset.end() && cost->first - offset < each.size; ++cost) {
        if (cost->second != nullptr) each.cost += *std::exchange(cost->second, nullptr);
      }
      if (offset != piece.offset && all[index - 1].has_delay_slot)
        all[index - 1].cost.callees += std::exchange(each.cost.callees, {});
      offsets.push_back({std::exchange(offset, offset + each.size)});
    }
  }
  add_chains(all, offsets);
  return all;
}

}  // namespace tconv
