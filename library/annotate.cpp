#include "tconv/annotate.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "annotate/annotator.h"
#include "base/spelling.h"
#include "base/text.h"
#include "profile_data.h"

namespace tconv::api {
namespace {

using SampledFunction = SampledFunctions::Entry;

// One name can be that of several functions, in other files or binaries.
std::vector<SampledFunction> functions_called(const std::string& wanted,
                                              const std::vector<SampledFunction>& all) {
  constexpr size_t kMostNamed = 8;
  std::vector<SampledFunction> found;
  std::ranges::copy_if(all, std::back_inserter(found), [&](const SampledFunction& each) {
    return each.name == wanted || each.full_name() == wanted;
  });
  if (!found.empty()) return found;

  std::vector<std::string_view> names;
  std::set<std::string_view> seen;
  for (const SampledFunction& each : all) {
    if (lower_case(each.name).find(lower_case(wanted)) == std::string::npos) continue;
    found.push_back(each);
    if (seen.insert(each.name).second) names.push_back(each.name);
  }
  if (names.size() == 1) return found;
  if (!names.empty()) {
    throw UsageError(
        fmt::format("'{}' is part of {} names; give one in full, such as: {}", wanted, names.size(),
                    fmt::join(std::span(names).first(std::min(names.size(), kMostNamed)), ", ")));
  }
  for (const SampledFunction& each : all) {
    if (seen.insert(each.name).second) names.push_back(each.name);
  }
  throw UsageError(fmt::format("no sampled function is called '{}'{}{}", wanted,
                               names.empty() ? "" : "; the nearest are: ",
                               fmt::join(nearest_names(wanted, names, 5), ", ")));
}

uint64_t samples_outside_functions(const tconv::Profile& profile) {
  const EventId event = profile.main_event();
  uint64_t samples = 0;
  for (const SampleGroupId id : profile.groups.ids()) {
    const SampleGroup& group = profile.groups[id];
    const LocationId leaf = group.stack ? profile.stacks[group.stack].location : LocationId{};
    if (group.event == event &&
        (!leaf || (profile.frames_of(leaf).empty() && !profile.name_by_start(leaf))))
      samples += profile.shown_totals(id).samples;
  }
  return samples;
}

PlaceCost place_cost_of(const tconv::PlaceCost& cost) {
  return {to_public(cost.own), to_public(cost.callees)};
}

Annotation annotation_of(const tconv::Annotation& function, bool has_branches) {
  Annotation result{function.name, function.qualifier, function.binary, function.build,
                    place_cost_of(function.cost)};
  for (const auto& [file, line, text, cost] : function.lines)
    result.lines.push_back({file, line, text, place_cost_of(cost)});
  result.instructions.reserve(function.instructions.size());
  for (const tconv::AnnotatedInstruction& each : function.instructions) {
    std::vector<SourceFrame> chain;
    chain.reserve(each.chain.size());
    for (const NamedCall& call : each.chain)
      chain.push_back({std::string(call.name), std::string(call.file), call.line});
    result.instructions.push_back({each.address, each.size, each.text, each.is_data,
                                   std::string(each.symbol), each.symbol_start, each.target,
                                   each.target_name, std::move(chain), place_cost_of(each.cost)});
    if (has_branches && each.cost.own.samples > 0 &&
        (each.is_conditional_branch || each.cost.taken > 0))
      result.instructions.back().taken = each.cost.taken;
  }
  result.diagnostics = to_public(function.diagnostics);
  return result;
}

std::shared_ptr<const BinaryStore> store_of_named(const Profile& profile, ThreadPool& pool) {
  if (profile.is_raw()) throw UsageError("a raw profile has no lines; name it first");
  return store_of(profile, profile.data().settings.naming, pool);
}

std::vector<SampledFunction> chosen_among(const std::vector<SampledFunction>& all,
                                          const AnnotateOptions& options) {
  std::vector<SampledFunction> chosen;
  for (const std::string& name : options.functions)
    std::ranges::copy(functions_called(name, all), std::back_inserter(chosen));
  if (options.functions.empty())
    std::copy_n(all.begin(), at_most(options.top, all.size()), std::back_inserter(chosen));
  return chosen;
}

}  // namespace

Annotations annotate(const Profile& profile, const AnnotateOptions& options,
                     const Control& control) {
  return with_public_errors([&] {
    const Profile shown = with_state_frames(profile);
    const auto& [loaded, settings] = shown.data();
    const tconv::Profile& model = loaded.profile;
    ThreadPool pool = pool_for(control);
    const auto store = store_of_named(shown, pool);
    Annotator annotator(loaded, *store, options.source_dirs, settings.naming,
                        to_internal(options.weight), pool);
    const EventId main = model.main_event();
    Annotations result{options,
                       main ? to_public(model.events[main].as_shown()) : Event{},
                       {},
                       samples_outside_functions(model),
                       events_besides(main, model)};
    result.has_branches = static_cast<bool>(model.companion_of(main, Counted::taken_branches));
    std::set<tconv::Diagnostic> all;
    for (const SampledFunction& function : chosen_among(annotator.functions(), options)) {
      pool.check_cancelled();
      const tconv::Annotation annotation = annotator.annotate(function);
      all.insert(annotation.diagnostics.begin(), annotation.diagnostics.end());
      result.functions.push_back(annotation_of(annotation, result.has_branches));
    }
    result.diagnostics = to_public(tconv::Diagnostics(all.begin(), all.end()));
    return result;
  });
}

Sources find_sources(const Profile& profile, const Strings& folders) {
  return with_public_errors([&] {
    ThreadPool pool(1);
    const auto store = store_of_named(profile, pool);
    tconv::Diagnostics diagnostics;
    const auto texts = SourceFiles(profile.data().loaded, *store, folders).all_texts(diagnostics);
    return Sources{{texts.begin(), texts.end()}, to_public(diagnostics)};
  });
}

}  // namespace tconv::api
