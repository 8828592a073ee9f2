#include "sources/code_names.h"

#include <fmt/format.h>

#include <charconv>

namespace tconv {
namespace {

std::string qualified_name(const SourceFunction& function, NameStyle style) {
  if (style == NameStyle::raw) return std::string(function.name);
  std::string name = function.scopes + std::string(function.name);
  if (style == NameStyle::brief) name = without_template_arguments(name);
  if (function.outer_linkage_name.empty()) return name;
  return display_name(function.outer_linkage_name, style) + name;
}

// Whether the linkage name is the name with its scopes, as Zig's "app.Air.step" is. The unit's
// language cannot tell, since Zig may claim to be C.
bool linkage_name_adds_scopes(const SourceFunction& function) {
  std::string_view scopes = function.linkage_name;
  if (!scopes.ends_with(function.name)) return false;
  scopes.remove_suffix(function.name.size());
  return scopes.size() > 1 && (scopes.ends_with('.') || scopes.ends_with("::"));
}

// The N of DWARF's "{closure#N}". Rust's legacy mangling calls all closures of a function
// "{{closure}}", and only DWARF numbers them. Zero for the first closure and for other functions.
uint32_t number_of_rust_closure(const SourceFunction& function) {
  uint32_t number = 0;
  const size_t sign = function.name.starts_with('{') ? function.name.find('#') : std::string::npos;
  if (sign != std::string::npos)
    std::from_chars(function.name.begin() + sign + 1, function.name.end(), number);
  return number;
}

// Whether to name a function by its symbol. DWARF is preferred, since its name agrees with its
// lines where the linker has folded identical functions. But the symbol can say more: a mangled
// name that DWARF omits, a clone's suffix, or the public alias of an internal name.
bool symbol_is_better(const SymbolTable::Symbol& symbol, const SourceFunction* function) {
  if (function == nullptr || (function->name.empty() && function->linkage_name.empty()))
    return true;
  if (symbol.size_is_bound || is_mangled(function->linkage_name) ||
      linkage_name_adds_scopes(*function))
    return false;
  if (is_mangled(symbol.name) || function->name.starts_with('_')) return true;
  // GCC numbers the symbols of nested functions, as in "step.0". Their scopes say more.
  const bool is_nested = !function->scopes.empty();
  return (is_nested ? display_name(symbol.name, NameStyle::brief)
                    : symbol.name.substr(0, symbol.name.find_first_of(".@"))) == function->name;
}

}  // namespace

CodeNames::CodeNames(std::span<const uint64_t> addresses, const SymbolFinder& symbol_at,
                     InlineChains dwarf, NameStyle style)
    : style_(style), dwarf_(std::move(dwarf)) {
  size_t most_frames = addresses.size();
  for (const std::vector<SourceFrame>& chain : dwarf_.chains) most_frames += chain.size();
  frames_.reserve(most_frames);  // The entries point into it, so it must not move.
  entries_.reserve(addresses.size());
  for (size_t index = 0; index < addresses.size(); ++index) {
    const SymbolTable::Symbol* symbol = symbol_at(addresses[index]);
    const bool has_chains = !dwarf_.chains.empty();
    if (index > 0 && entries_.back().symbol == symbol &&
        (!has_chains || dwarf_.chains[index] == dwarf_.chains[index - 1])) {
      entries_.push_back(entries_.back());
    } else {
      add(symbol, has_chains ? dwarf_.chains[index] : std::span<const SourceFrame>());
    }
  }
  dwarf_.chains = {};
}

void CodeNames::add(const SymbolTable::Symbol* symbol, std::span<const SourceFrame> chain) {
  static constexpr SourceFrame kNoSource;
  if (chain.empty()) chain = {&kNoSource, 1};
  const size_t first = frames_.size();
  for (const SourceFrame& source : chain) {
    NamedCall frame{{},
                    {},
                    source.file,
                    source.line,
                    source.function != nullptr ? source.function->start_line : 0,
                    source.discriminator};
    if (frames_.size() == first && symbol != nullptr &&
        symbol_is_better(*symbol, source.function)) {
      // Symbols tell lambdas apart by their parameters, which the brief style does not show.
      const bool is_lambda = style_ == NameStyle::brief && source.function != nullptr &&
                             source.function->scopes.find("{lambda") != std::string::npos;
      is_lambda ? name_from_dwarf(*source.function, frame) : name_from_symbol(symbol->name, frame);
      frame.system_name = symbol->name;
    } else if (source.function != nullptr) {
      name_from_dwarf(*source.function, frame);
    }
    // Frames inlined into an unnamed function are dropped, since their parent is missing.
    if (frame.name.empty()) break;
    frames_.push_back(frame);
  }
  entries_.push_back({std::span(frames_).subspan(first), symbol});
}

void CodeNames::name_from_symbol(std::string_view symbol, NamedCall& frame) {
  const auto [shown, is_new] = shown_.try_emplace(symbol.data());
  if (is_new) shown->second = texts_.emplace_back(display_name(symbol, style_));
  frame.name = shown->second;
  frame.system_name = symbol;
}

// Numbers a legacy "{{closure}}" as Rust's v0 mangling would: "{closure#1}".
void CodeNames::number_closure(const SourceFunction& function, NamedCall& frame) {
  constexpr std::string_view kUnnumbered = "{{closure}}";
  const uint32_t number = number_of_rust_closure(function);
  if (number == 0 || !frame.name.ends_with(kUnnumbered)) return;
  frame.name.remove_suffix(kUnnumbered.size());
  const auto [shown, is_new] = shown_.try_emplace(&function);
  if (is_new)
    shown->second = texts_.emplace_back(fmt::format("{}{{closure#{}}}", frame.name, number));
  frame.name = shown->second;
}

void CodeNames::name_from_dwarf(const SourceFunction& function, NamedCall& frame) {
  // In C, a linkage name is an alias such as glibc's __GI_strlen, which is not in the source.
  const bool use_linkage_name = !function.linkage_name.empty() &&
                                (is_mangled(function.linkage_name) || function.name.empty() ||
                                 style_ == NameStyle::raw || linkage_name_adds_scopes(function));
  if (use_linkage_name) {
    name_from_symbol(function.linkage_name, frame);
    return number_closure(function, frame);
  }
  // Debug information from an assembler, as OCaml's is, has mangled symbols as names.
  if (is_mangled(function.name)) return name_from_symbol(function.name, frame);
  const auto [shown, is_new] = shown_.try_emplace(&function);
  if (is_new) shown->second = texts_.emplace_back(qualified_name(function, style_));
  frame.name = shown->second;
  frame.system_name = function.linkage_name.empty() ? function.name : function.linkage_name;
}

}  // namespace tconv
