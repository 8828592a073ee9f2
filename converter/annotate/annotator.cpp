#include "annotate/annotator.h"

#include <algorithm>

#include "sources/source_list.h"

namespace tconv {
namespace {

// The lines of one file that have code of the function.
using LineNumbers = std::set<uint32_t>;

// Adds the lines in between, except in gaps so long that other functions may lie there.
LineNumbers with_gaps_filled(const LineNumbers& numbers) {
  constexpr uint32_t kLongestGap = 40;
  LineNumbers filled;
  uint32_t last = 0;
  for (const uint32_t number : numbers) {
    const bool is_near = last != 0 && number - last <= kLongestGap;
    for (uint32_t each = is_near ? last + 1 : number; each < number; ++each) filled.insert(each);
    filled.insert(number);
    last = number;
  }
  return filled;
}

}  // namespace

Annotator::Annotator(const LoadedProfile& loaded, const BinaryStore& store,
                     std::vector<std::string> source_folders, const NamingOptions& naming,
                     Weight weight, ThreadPool& pool)
    : loaded_(loaded),
      store_(store),
      naming_(naming),
      pool_(pool),
      functions_(loaded.profile, weight),
      sources_(loaded, store, std::move(source_folders),
               [this](BinaryId binary, const std::string& path) {
                 return binary && is_compiled_from(binary, path);
               }) {
  for (const BinaryId id : loaded.profile.binaries.ids())
    ++namesakes_[loaded.profile.binary_name(id)];
}

bool Annotator::is_compiled_from(BinaryId binary, std::string_view path) {
  CompiledFiles& files = compiled_files_[binary];
  if (files.paths.contains(path)) return true;
  const Profile& profile = loaded_.profile;
  if (std::exchange(files.has_all_sampled, true) || !profile.binaries[binary].has_files())
    return false;
  std::vector<FileOffset> offsets;
  for (const Location& place : profile.locations) {
    if (place.binary == binary) offsets.push_back({place.offset});
  }
  const NameSources sources = name_sources_of(profile.binaries[binary], store_);
  for (const FoundNames& found : look_up_in_turn(sources, offsets, naming_, pool_)) {
    for (const CodeNames::Entry& names : found.names->entries()) {
      for (const NamedCall& frame : names.frames) files.add(frame.file);
    }
  }
  return files.paths.contains(path);
}

void Annotator::add_instructions(const SampledFunctions::Entry& function,
                                 const SampledFunctions::Costs& costs, Annotation& annotation) {
  BinaryListing& listing =
      listings_
          .try_emplace(function.binary, loaded_.profile, store_, function.binary, naming_, pool_)
          .first->second;
  annotation.instructions = listing.list(costs.by_location);
  // Where the function is inlined, drop the host function's other instructions.
  std::set<std::string_view> own_symbols;
  for (const AnnotatedInstruction& each : annotation.instructions) {
    if (each.chain.empty() || each.chain.front().name == function.name)
      own_symbols.insert(each.symbol);
  }
  std::erase_if(annotation.instructions, [&](const AnnotatedInstruction& each) {
    return !own_symbols.contains(each.symbol) &&
           each.cost.own.samples + each.cost.callees.samples == 0 &&
           std::ranges::count(each.chain, function.name, &NamedCall::name) == 0;
  });
  if (!annotation.instructions.empty()) return;
  const std::string& why = listing.why_no_code();
  annotation.diagnostics.push_back(
      {Diagnostic::no_code, function.name, {why.empty() ? "nothing tells where it starts" : why}});
}

void Annotator::add_lines(const SampledFunctions::Entry& function,
                          const SampledFunctions::Costs& costs, Annotation& annotation) {
  std::map<std::string_view, LineNumbers> by_file;
  for (const auto& [line, cost] : costs.by_line) by_file[line.first].insert(line.second);
  for (const AnnotatedInstruction& each : annotation.instructions) {
    for (const NamedCall& call : each.chain) {
      if (call.name != function.name || call.line == 0 || each.is_data) continue;
      by_file[call.file].insert(call.line);
      if (loaded_.profile.binaries[function.binary].has_files())
        compiled_files_[function.binary].add(call.file);
    }
  }
  for (auto& [file, numbers] : by_file) {
    const SourceFiles::Found* found =
        file.empty() ? nullptr : &sources_.find(std::string(file), function.binary);
    std::vector<std::string_view> texts;
    if (found != nullptr)
      std::ranges::copy(found->diagnostics, std::back_inserter(annotation.diagnostics));
    if (found != nullptr && found->text) {
      texts = lines_of_source(*found->text);
      // Add the declaration's line, which belongs to only one of the function's files.
      const auto first = costs.first_lines.find(file);
      if (first != costs.first_lines.end() && first->second <= *numbers.rbegin() &&
          (by_file.size() == 1 || numbers.lower_bound(first->second) == numbers.upper_bound(0)))
        numbers.insert(first->second);
      numbers = with_gaps_filled(numbers);
    }
    for (const uint32_t number : numbers) {
      AnnotatedLine& line = annotation.lines.emplace_back(AnnotatedLine{std::string(file), number});
      if (number != 0 && number < texts.size()) line.text = texts[number];
      if (const auto cost = costs.by_line.find({file, number}); cost != costs.by_line.end())
        line.cost = cost->second;
    }
  }
  if (std::ranges::all_of(annotation.lines,
                          [](const AnnotatedLine& each) { return each.line == 0; })) {
    const bool is_jit = function.binary &&
                        loaded_.profile.binaries[function.binary].kind() == BinaryKind::anonymous;
    annotation.diagnostics.push_back(
        {Diagnostic::no_source_lines,
         function.name,
         {is_jit ? "its JIT wrote none"
                 : "build it with -g, or give its debug file with --debug-dir"}});
  }
}

Annotation Annotator::annotate(const SampledFunctions::Entry& function) {
  const SampledFunctions::Costs costs = functions_.costs_of(function);
  Annotation annotation{function.name, function.qualifier,
                        loaded_.profile.binary_name(function.binary), costs.all};
  if (function.binary && namesakes_.at(annotation.binary) > 1) {
    const Binary& own = loaded_.profile.binaries[function.binary];
    annotation.build = own.build_id.empty() ? own.path : own.build_id.hex();
  }
  add_instructions(function, costs, annotation);
  add_lines(function, costs, annotation);
  return annotation;
}

}  // namespace tconv
