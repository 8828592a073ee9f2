#include "cli/annotate.h"

#include <algorithm>

#include "base/diagnostic_text.h"
#include "base/json_writer.h"
#include "cli/spelling.h"

namespace tconv::cli {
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

void write_cost(JsonWriter& json, const PlaceCost& cost) {
  json.member("samples", cost.own.samples);
  json.member("period", cost.own.period_sum);
  json.member("callee_samples", cost.callees.samples);
  json.member("callee_period", cost.callees.period_sum);
}

void write_instruction(JsonWriter& json, const AnnotatedInstruction& instruction) {
  json.member("address", instruction.address);
  json.member("size", instruction.size);
  json.member("text", instruction.text);
  json.member("data", instruction.is_data);
  json.member("symbol", or_null(instruction.symbol));
  json.member("target", instruction.target);
  json.member("target_name", or_null(instruction.target_name));
  json.objects("frames", instruction.chain, [&](const AnnotatedInstruction::Frame& frame) {
    json.member("function", frame.function);
    json.member("file", or_null(frame.file));
    json.member("line", frame.line);
  });
  write_cost(json, instruction.cost);
}

}  // namespace

std::vector<Annotation> annotate_chosen(const LoadedProfile& loaded, const CommandLine& line,
                                        ThreadPool& pool) {
  constexpr size_t kUsualCount = 3;
  Annotator annotator(loaded, line.source_folders, line.load.naming, line.write.weight, pool);
  const std::vector<SampledFunction>& all = annotator.functions();
  std::vector<SampledFunction> chosen;
  for (const std::string& name : line.functions)
    std::ranges::copy(functions_called(name, all), std::back_inserter(chosen));
  if (line.functions.empty())
    std::copy_n(all.begin(), line.analysis.rows_shown(all.size(), kUsualCount),
                std::back_inserter(chosen));
  std::vector<Annotation> annotations;
  annotations.reserve(chosen.size());
  for (const SampledFunction& function : chosen)
    annotations.push_back(annotator.annotate(function));
  return annotations;
}

void write_annotations_json(std::span<const Annotation> annotations, const Profile& profile,
                            Sink& sink) {
  const Event event =
      profile.main_event() ? profile.events[profile.main_event()].as_shown() : Event{};
  JsonWriter json(sink);
  json.object([&] {
    json.member("event", or_null(event.name));
    json.member("unit", or_null(event.period_unit()));
    json.member("samples", event.samples);
    json.member("period", event.period_sum);
    json.objects("functions", annotations, [&](const Annotation& function) {
      json.member("name", function.name);
      json.member("qualifier", or_null(function.qualifier));
      json.member("binary", or_null(function.binary));
      json.member("build", or_null(function.build));
      write_cost(json, function.cost);
      json.objects("lines", function.lines, [&](const AnnotatedLine& line) {
        json.member("file", line.file);
        json.member("line", line.line);
        json.member("text", line.text);
        write_cost(json, line.cost);
      });
      json.objects("instructions", function.instructions,
                   [&](const AnnotatedInstruction& each) { write_instruction(json, each); });
      json.list("notes", function.diagnostics,
                [&](const Diagnostic& each) { json.value(message_of(each)); });
    });
  });
  sink.write("\n");
}

}  // namespace tconv::cli
