#include <fmt/format.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>
#include <deque>
#include <map>
#include <ranges>
#include <set>

#include "base/text_memo.h"
#include "builder/firmware_threads.h"
#include "events/activity.h"
#include "gdb/backtrace_log.h"
#include "import/importers.h"
#include "import/named_images.h"
#include "stacks/firmware_code.h"

namespace tconv {
namespace {

// "ns::f" of "ns::f<int>(int) const".
std::string brief_name(std::string_view function) {
  std::string name = without_template_arguments(function);
  std::string_view bare = name;
  if (bare.ends_with(") const")) bare = bare.substr(0, bare.rfind(' '));
  int depth = 0;
  for (size_t at = bare.size(); bare.ends_with(')') && at-- > 1;) {
    depth += (bare[at] == ')') - (bare[at] == '(');
    if (depth == 0) return bare.substr(0, at).ends_with("operator") ? name : name.substr(0, at);
  }
  return name;
}

// What its symbol must contain, mangled or not. An operator has nothing of the kind.
std::string identifier_in(std::string_view function) {
  if (function.find("operator") != std::string_view::npos) return "";
  const std::string name = brief_name(function);
  return name.substr(name.find_last_of(":~ ") + 1);
}

RuntimeAddress address_of(const gdb::StackFrame& frame) {
  return FrameAddress::in_chain(frame.address.value_or(0), !frame.is_return_address).instruction();
}

// A process's backtraces nearly always pass through a shared library.
bool seems_firmware(const gdb::Backtrace& backtrace) {
  return std::ranges::all_of(backtrace.frames, [](const gdb::StackFrame& frame) {
    return frame.outermost().library.empty() && frame.address.value_or(0) <= UINT32_MAX;
  });
}

// The frames above the first `<signal handler called>`. Zero if there is none.
size_t handler_frames_of(const gdb::Backtrace& backtrace) {
  for (size_t depth = 1; depth < backtrace.frames.size(); ++depth) {
    if (!backtrace.frames[depth].is_return_address) return depth;
  }
  return 0;
}

class BacktraceImporter {
 public:
  explicit BacktraceImporter(ProfileBuilder& builder)
      : builder_(builder),
        firmware_(builder.options().dumps.elfs.empty()
                      ? std::nullopt
                      : std::optional(FirmwareCode({builder.options().dumps, builder.images()}))),
        name_(firmware_ ? firmware_->name() : "gdb"),
        process_(builder.add_process()),
        handlers_(builder, process_, name_),
        event_(builder.add_event({.name = "timer", .measures_time = true})) {}

  // A frame without an address must be put in its function's binary, which other frames tell.
  void survey(const gdb::Backtrace& backtrace) {
    for (const gdb::StackFrame& frame : backtrace.frames) {
      if (!frame.address || !surveyed_.emplace(&frame.outermost(), address_of(frame).value).second)
        continue;
      const bool is_inside = is_in_firmware(address_of(frame), frame.outermost().function);
      if (is_inside) own_functions_.emplace(frame.outermost().function);
      has_other_code_ = has_other_code_ || !is_inside;
    }
  }

  // After the survey. If the file is another build, only gdb's names are used.
  void check_firmware() {
    // A few differ anyway, since a function can have several names.
    const auto others =
        static_cast<size_t>(std::ranges::count(agrees_ | std::views::values, false));
    if (!firmware_ || others < 2 || 3 * others <= agrees_.size()) return;
    misfit_ = {firmware_->path(),
               fmt::format("gdb has other names for {} of {} addresses, so it is not used", others,
                           agrees_.size())};
    firmware_.reset();
  }

  void add(const gdb::Backtrace& backtrace) {
    const auto [entry, is_new] = threads_.try_emplace({backtrace.thread, backtrace.thread_name});
    const std::string& name = backtrace.thread_name.empty() ? name_ : backtrace.thread_name;
    if (is_new) {
      entry->second = add_firmware_thread(
          builder_, {process_, 1, static_cast<int32_t>(backtrace.thread), name, name_},
          is_idle_thread_name(backtrace.thread_name) && seems_firmware(backtrace));
    }
    const size_t own = builder_.options().keeps_interrupted || !seems_firmware(backtrace)
                           ? 0
                           : handler_frames_of(backtrace);
    const SampledThread thread =
        own > 0 ? handler_at(backtrace.frames[own - 1], name) : entry->second;
    builder_.add_sample(thread, {event_}, [&] {
      return CallStack{
          .leaf =
              stack_of(std::span(backtrace.frames).first(own > 0 ? own : backtrace.frames.size())),
          .end = backtrace.is_whole || own > 0 ? StackEnd::whole : StackEnd::recorded_chain};
    });
  }

  void finish(CaptureFacts& facts) const {
    if (!misfit_.empty()) facts.report(Diagnostic::implausible_elf, misfit_);
    if (!firmware_) {
      facts.recorder = Recorder::gdb;
      if (!has_names_ && !threads_.empty()) facts.report(Diagnostic::needs_elf);
      return;
    }
    firmware_->finish(facts);
    facts.recorder = Recorder::gdb;
  }

 private:
  SampledThread handler_at(const gdb::StackFrame& entry, std::string_view interrupted) {
    const std::string name = brief_name(entry.outermost().function);
    const uint64_t number =
        handler_numbers_.try_emplace(name, handler_numbers_.size()).first->second;
    return handlers_.thread_of({name, number}, interrupted);
  }

  // The lines of a backtrace's frames lie end to end.
  StackId stack_of(std::span<const gdb::StackFrame> frames) {
    const std::span lines(frames.front().lines.data(), std::to_address(frames.back().lines.end()));
    return stacks_.get(bytes_as_key(lines), [&] {
      StackId stack;
      for (const gdb::StackFrame& frame : frames | std::views::reverse)
        stack = builder_.push(stack, location_of(frame));
      return stack;
    });
  }

  LocationId location_of(const gdb::StackFrame& frame) {
    return locations_.at(frame.is_return_address ? 1 : 0).get(bytes_as_key(frame.lines), [&] {
      return add_frame(frame);
    });
  }

  LocationId add_frame(const gdb::StackFrame& frame) {
    const RuntimeAddress address = address_of(frame);
    if (firmware_ && frame.address && is_in_firmware(address, frame.outermost().function))
      return builder_.add_frame(CodeFrame{address, firmware_->frame_at(address).mapping});

    std::vector<NamedCall> calls;
    std::deque<std::string> names;
    const bool is_brief = builder_.options().name_style == NameStyle::brief;
    for (const gdb::FrameLine* each : frame.lines | std::views::reverse) {
      const gdb::FrameLine& line = *each;
      if (is_mangled(line.function)) {
        calls.push_back({"", line.function, line.file, line.line});
      } else if (!line.function.empty()) {
        names.push_back(is_brief ? brief_name(line.function) : std::string(line.function));
        calls.push_back({names.back(), "", line.file, line.line});
      }
    }
    has_names_ = has_names_ || !calls.empty();
    const bool is_own = firmware_ && !frame.address &&
                        (!has_other_code_ || own_functions_.contains(frame.outermost().function));
    const std::string_view library = is_own ? firmware_->path() : frame.outermost().library;
    if (library.empty() || address.value == UINT64_MAX)
      return builder_.add_frame(CodeFrame{address, nullptr, calls});
    const Mapping mapping =
        mapping_of_one_address(address, named_image(builder_.images(), library, BinaryKind::file));
    return builder_.add_frame(CodeFrame{address, &mapping, calls});
  }

  // Where gdb saw another function, it had the better file.
  bool is_in_firmware(RuntimeAddress address, std::string_view function) {
    const CodePlace place = firmware_ ? firmware_->place_of(address) : CodePlace{};
    const std::optional<LinkAddress> linked = place.link_address();
    if (!linked || function.empty()) return linked.has_value();
    const auto [entry, is_new] = agrees_.try_emplace({address, std::string(function)});
    if (is_new) {
      const auto* symbol = place.code->function_at(*linked);
      entry->second =
          symbol != nullptr && symbol->name.find(identifier_in(function)) != std::string_view::npos;
    }
    return entry->second;
  }

  ProfileBuilder& builder_;
  std::optional<FirmwareCode> firmware_;
  std::string name_;
  uint32_t process_;
  HandlerThreads handlers_;
  std::map<std::string, uint64_t> handler_numbers_;
  EventId event_;
  std::map<std::pair<uint32_t, std::string>, SampledThread> threads_;
  std::map<std::pair<RuntimeAddress, std::string>, bool> agrees_;
  std::set<std::string, std::less<>> own_functions_;
  boost::unordered_flat_set<std::pair<const gdb::FrameLine*, uint64_t>> surveyed_;
  std::array<TextMemo<LocationId>, 2> locations_;  // Of interrupted frames, and of callers.
  TextMemo<StackId> stacks_;
  std::vector<std::string> misfit_;  // The path of an --elf that does not fit, and why.
  bool has_other_code_ = false;
  bool has_names_ = false;
};

}  // namespace

CaptureFacts import_backtraces(const Input& input, ProfileBuilder& builder) {
  BacktraceImporter importer(builder);
  if (!builder.options().dumps.elfs.empty())
    gdb::read_backtraces(input, [&](const gdb::Backtrace& each) { importer.survey(each); });
  importer.check_firmware();
  CaptureFacts facts =
      gdb::read_backtraces(input, [&](const gdb::Backtrace& each) { importer.add(each); });
  importer.finish(facts);
  return facts;
}

}  // namespace tconv
