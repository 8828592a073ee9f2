#include "analysis/same_function.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <filesystem>

#include "analysis/jit_spellings.h"
#include "base/text.h"
#include "names/display_name.h"

namespace tconv {
namespace {

using Places = Column<Function, Id<Whereabouts>>;
using Shares = std::map<Id<Whereabouts>, double>;

// A function whose lines lie in several files has a row for each, and one stands for all of them.
// Where it is not known in which function's code a line lies, its first line is the best guess.
Column<Function, FunctionId> main_rows(const Profile& profile) {
  Column<Function, FunctionId> rows;
  for (const FunctionId id : profile.functions.ids()) rows.add(id);
  const auto main_of = [&rows](FunctionId id) {
    while (rows[id] != id) id = rows[id] = rows[rows[id]];
    return id;
  };
  boost::unordered_flat_map<std::tuple<uint32_t, uint32_t, uint64_t>, FunctionId> by_code;
  for (const LocationId id : profile.locations.ids()) {
    if (profile.frames_of(id).empty()) continue;
    const FunctionId row = profile.frames_of(id).front().function;
    const Function& function = profile.functions[row];
    const CodeRange range = profile.locations.range_of(id).value_or(CodeRange{});
    if (range.function_size == 0 && function.start_line == 0) continue;
    const uint64_t start = uint64_t{range.function_address} << 32 | function.start_line;
    const FunctionId other =
        by_code.try_emplace({profile.locations[id].binary.index, function.name.index, start}, row)
            .first->second;
    const auto [first, second] = std::minmax({main_of(row), main_of(other)});
    rows[second] = first;
  }
  for (const FunctionId id : rows.ids()) rows[id] = main_of(id);
  return rows;
}

std::string normal_path(std::string_view path) {
  return std::filesystem::path(path).lexically_normal();
}

// The linker lets a program have only one function of any other symbol.
bool may_be_local(std::string_view symbol) {
  static const Pattern mangled_local(R"(^_Z(N(\d+[a-zA-Z_]+)*)?L\d|_GLOBAL__N)");
  return !is_mangled(symbol) || mangled_local.is_in(symbol);
}

Whereabouts whereabouts_of(const Profile& profile, const Function& function,
                           const std::string& name) {
  static const Pattern lambda(R"(\{lambda(#\d+)?\}|\$_\d+)");
  const std::string_view file = profile.strings[function.file];
  Whereabouts found{name, "", "", name};
  if (file.empty()) return found;
  if (name.find_first_of("{$") != std::string::npos && lambda.is_in(name)) {
    // A new lambda changes the numbers of those after it.
    lambda.replace(found.stem, "{lambda}");
    found.path = normal_path(file);
    found.position = std::to_string(function.start_line);
  } else if (may_be_local(profile.strings[function.system_name])) {
    found.path = normal_path(file);
  } else {
    found.position = "extern";
  }
  return found;
}

template <class Describe>
Places intern_all(const Profile& profile, Matched matched, Namesakes& namesakes,
                  const Describe& describe) {
  Places places;
  for (const FunctionId main : main_rows(profile)) {
    const FunctionId own{places.size()};
    places.add(matched == Matched::functions && main != own
                   ? places[main]
                   : namesakes.intern(describe(profile.functions[own])));
  }
  return places;
}

// For each capture: how much of it has each contested function in its stack.
std::vector<Shares> shares_by_run(const Profile& profile, const Places& places,
                                  const Namesakes& namesakes) {
  Column<Location, std::vector<Id<Whereabouts>>> contested(profile.locations.size());
  for (const LocationId id : profile.locations.ids()) {
    for (const Frame& frame : profile.frames_of(id)) {
      if (namesakes.is_contested(places[frame.function]))
        contested[id].push_back(places[frame.function]);
    }
  }
  Column<Stack, StackId> nearest;
  const auto nearest_from = [&nearest](StackId stack) { return stack ? nearest[stack] : stack; };
  for (const auto& [parent, location] : profile.stacks)
    nearest.add(contested[location].empty() ? nearest_from(parent) : StackId{nearest.size()});

  std::vector<Shares> runs(profile.captures.size());
  std::vector<double> samples(runs.size());
  for (const SampleGroupId id : profile.groups.ids()) {
    const ThreadId thread = profile.tasks[profile.groups[id].task].thread;
    const uint32_t run = thread ? profile.threads[thread].capture : 0;
    const auto count = static_cast<double>(profile.totals[id].samples);
    samples[run] += count;
    for (StackId stack = nearest_from(profile.groups[id].stack); stack;
         stack = nearest_from(profile.stacks[stack].parent)) {
      for (const Id<Whereabouts> each : contested[profile.stacks[stack].location])
        runs[run][each] += count;
    }
  }
  for (size_t run = 0; run < runs.size(); ++run) {
    for (auto& [id, share] : runs[run]) share /= samples[run];
  }
  return runs;
}

FunctionNames names_of(const Places& places, const Column<Whereabouts, Namesakes::Name>& names) {
  FunctionNames result;
  for (const Id<Whereabouts> id : places) result.add(names[id]);
  return result;
}

}  // namespace

FunctionNames tell_functions_apart(const Profile& profile, const std::vector<Rename>& renames) {
  Namesakes namesakes;
  const Places places =
      intern_all(profile, Matched::functions, namesakes, [&](const Function& function) {
        Whereabouts found = whereabouts_of(
            profile, function, renamed(std::string(profile.strings[function.name]), renames));
        found.stem = found.shown;
        return found;
      });
  // Several builds may have been merged, so only what one binary has is surely different.
  std::map<BinaryId, Shares> by_binary;
  for (const LocationId id : profile.locations.ids()) {
    for (const Frame& frame : profile.frames_of(id)) {
      if (namesakes.is_contested(places[frame.function]))
        by_binary[profile.locations[id].binary][places[frame.function]] = 0;
    }
  }
  for (const auto& [binary, shares] : by_binary) namesakes.add_run(shares);
  return names_of(places, namesakes.names());
}

std::pair<FunctionNames, FunctionNames> match_across(const Profile& before, const Profile& after,
                                                     const std::vector<Rename>& renames,
                                                     Matched matched) {
  Namesakes namesakes;
  const auto describe = [&](const Profile& profile, const Function& function) {
    const std::string name = renamed(std::string(profile.strings[function.name]), renames);
    const std::optional<Whereabouts> spelled = whereabouts_in_name(name);
    if (matched == Matched::functions)
      return spelled ? *spelled : whereabouts_of(profile, function, name);
    const std::string path = spelled && !spelled->path.empty()
                                 ? spelled->path
                                 : renamed(normal_path(profile.strings[function.file]), renames);
    return Whereabouts{std::string(base_name(path)), path, "", path};
  };
  const auto places_in = [&](const Profile& profile) {
    return intern_all(profile, matched, namesakes, [&](const Function& function) {
      Whereabouts found = describe(profile, function);
      found.side = &profile == &before ? 0 : 1;
      return found;
    });
  };
  const Places earlier = places_in(before);
  const Places later = places_in(after);
  for (const Shares& run : shares_by_run(before, earlier, namesakes)) namesakes.add_run(run);
  for (const Shares& run : shares_by_run(after, later, namesakes)) namesakes.add_run(run);
  const Column<Whereabouts, Namesakes::Name> names = namesakes.names();
  return {names_of(earlier, names), names_of(later, names)};
}

}  // namespace tconv
