#include "pipeline/import_inputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "base/diagnostic_text.h"
#include "import/event_names.h"
#include "import/firmware/ring_dumps.h"
#include "import/import_capture.h"
#include "import/input_formats.h"
#include "import/input_labels.h"
#include "import/perf/perf_importer.h"
#include "profile/merge.h"

namespace tconv {
namespace {

// Each holds a profile and up to three open files. Merging is what limits more.
constexpr unsigned kMostImportsAtOnce = 16;

// Whether the input itself is at fault, and not some other file that it needs.
bool is_about(const Error& error, const std::string& path) {
  return error.file() == path || (path == "-" && error.file() == kStandardInputName);
}

struct PerfPart {
  Input input;
  std::string recording;
};

// What became of one input. A ring or a part waits for the others of its capture.
struct Outcome {  // NOLINT(bugprone-exception-escape): a moved deque allocates.
  std::variant<std::monostate, ImportedCapture, Input, RingDump, PerfPart, Error> result;
  bool has_path_labels = false;
};

class InputsImporter {
 public:
  InputsImporter(const ImportOptions& options, BinaryStore& store, ThreadPool& pool)
      : options_(options), store_(store), pool_(pool), offered_(options.filter) {}

  ImportedInputs run(std::span<const InputSource> inputs) {
    if (inputs.size() == 1) {
      take(import_one(inputs.front(), true));
    } else {
      take_in_order(
          inputs.size(), [&](size_t index) { return import_one(inputs[index], false); },
          options_.on_progress);
    }
    import_firmware_dumps();
    for (const auto& [labels, rings] : rings_) take({try_import(rings, nullptr)});
    for (const auto& [recording, parts] : perf_parts_) take({try_import(parts, nullptr)});
    if (!has_usable_) refuse_all();
    ImportedInputs imported{std::move(merger_).finish()};
    imported.profile.check_sums();
    Diagnostics& diagnostics = imported.profile.diagnostics;
    diagnostics.insert(diagnostics.begin(), skipped_.begin(), skipped_.end());
    imported.about_options = judge_options(imported.profile);
    return imported;
  }

 private:
  using Progress = std::function<void(double)>;

  decltype(Outcome::result) try_import(std::span<const Input> capture,
                                       const Progress& on_progress) const {
    try {
      return import_capture(capture, options_, store_, pool_, on_progress);
    } catch (const Error& error) {
      if (!is_about(error, capture.front().name)) throw;
      return error;
    }
  }

  // Any thread may call it.
  Outcome import_one(const InputSource& source, bool is_alone) const {
    if (const auto* error = std::get_if<Error>(&source)) return {*error};
    const auto* path = std::get_if<std::string>(&source);
    Input input;
    try {
      input = path != nullptr ? open_input(*path) : std::get<Input>(source);
      if (!is_alone && is_ring_dump(input)) return {read_ring_dump(input), has_path_labels(input)};
      if (const auto recording = is_alone ? std::nullopt : recording_of_part(input))
        return {PerfPart{input, *recording}, has_path_labels(input)};
    } catch (const Error& error) {
      if (!is_about(error, path != nullptr ? *path : input.name) && !is_about(error, input.name))
        throw;
      return {error};
    }
    if (is_perf_ring(input)) return {input, has_path_labels(input)};
    return {try_import({&input, 1}, is_alone ? options_.on_progress : nullptr),
            has_path_labels(input)};
  }

  bool has_path_labels(const Input& input) const {
    return options_.labels_from_path && !labels_in_path(input).empty();
  }

  void import_firmware_dumps() {
    std::vector<RingCapture> captures;
    for (auto& [labels, dumps] : firmware_dumps_)
      std::ranges::move(join_dumps(std::move(dumps)), std::back_inserter(captures));
    take_in_order(
        captures.size(),
        [&](size_t index) {
          const RingCapture capture = std::move(captures[index]);
          const auto importer = [&](const ImportContext& context) {
            return import_rings(capture, context);
          };
          return Outcome{import_capture(capture.inputs, importer, options_, store_, pool_)};
        },
        nullptr);
  }

  // Several are made at once.
  void take_in_order(size_t count, const std::function<Outcome(size_t)>& make,
                     const Progress& on_progress) {
    struct Pending {
      Outcome outcome;
      ThreadPool::Task task;  // Last, so that it ends before its outcome goes.
    };
    const size_t at_once = pool_.jobs() == 1 ? 1 : std::min(2 * pool_.jobs(), kMostImportsAtOnce);
    std::deque<Pending> pending;
    for (size_t done = 0; done < count; ++done) {
      while (pending.size() < at_once && done + pending.size() < count) {
        const size_t index = done + pending.size();
        Pending& next = pending.emplace_back();
        next.task = pool_.submit([&make, index, &next] { next.outcome = make(index); });
      }
      pending.front().task.wait();
      take(std::move(pending.front().outcome));
      pending.pop_front();
      if (on_progress) on_progress(static_cast<double>(done + 1) / static_cast<double>(count));
    }
  }

  void take(Outcome outcome) {
    has_path_labels_ = has_path_labels_ || outcome.has_path_labels;
    if (auto* capture = std::get_if<ImportedCapture>(&outcome.result)) {
      has_usable_ = true;
      offered_.absorb(capture->filter);
      merger_.add(std::move(capture->profile));
    } else if (const auto* ring = std::get_if<Input>(&outcome.result)) {
      add_ring(*ring);
    } else if (auto* dump = std::get_if<RingDump>(&outcome.result)) {
      std::vector<RingDump>& others = firmware_dumps_[labels_of(dump->input, options_)];
      others.push_back(std::move(*dump));
    } else if (const auto* part = std::get_if<PerfPart>(&outcome.result)) {
      perf_parts_[{labels_of(part->input, options_), part->recording}].push_back(part->input);
    } else {
      skip(std::get<Error>(outcome.result));
    }
  }

  void add_ring(const Input& ring) {
    const std::vector<LabelText> labels = labels_of(ring, options_);
    const auto others = rings_.find(labels);
    try {
      check_perf_ring(ring, others != rings_.end() ? others->second.front() : ring, options_.dumps);
      rings_[labels].push_back(ring);
    } catch (const Error& error) {
      if (!is_about(error, ring.name)) throw;
      skip(error);
    }
  }

  void skip(const Error& error) {
    skipped_.push_back({Diagnostic::skipped_input, error.file(), {error.cause()}});
  }

  [[noreturn]] void refuse_all() const {
    constexpr size_t kMostNamed = 10;
    const size_t others = skipped_.size() - 1;
    std::string cause = text_of(skipped_.back());
    for (const Diagnostic& each : std::span(skipped_).first(std::min(others, kMostNamed)))
      cause += "; " + message_of(each);
    if (others > kMostNamed) cause += fmt::format("; and {} more", others - kMostNamed);
    throw Error(skipped_.back().subject, cause);
  }

  Diagnostics judge_options(const Profile& profile) const {
    Diagnostics diagnostics;
    const bool is_firmware = std::ranges::all_of(profile.captures, [](const CaptureFacts& each) {
      return each.recorder == Recorder::firmware || each.recorder == Recorder::gdb;
    });
    const auto report_lack = [&](Diagnostic::Code code, const char* what) {
      diagnostics.push_back(is_firmware ? Diagnostic{Diagnostic::not_in_firmware, "", {what}}
                                        : Diagnostic{code});
    };
    if (options_.wants_off_cpu() &&
        std::ranges::count(profile.events, wall_clock_event().name, &Event::name) == 0 &&
        std::ranges::count(profile.events, off_cpu_event().name, &Event::name) == 0)
      report_lack(Diagnostic::no_sleeps, "the sleeps that --off-cpu needs");
    if (options_.labels_from_path && !has_path_labels_)
      diagnostics.push_back({Diagnostic::no_path_labels});
    if (profile.sample_count() == 0) {
      if (offered_.refusals() > 0) {
        diagnostics.push_back({Diagnostic::nothing_passes_filters,
                               "",
                               {fmt::format("{}", fmt::join(offered_.alternatives(), "; "))}});
      }
      return diagnostics;
    }
    const auto lacks_cgroup = [](const Task& task) { return task.cgroup == StringTable::kEmpty; };
    if (options_.wanted.cgroup && std::ranges::all_of(profile.tasks, lacks_cgroup))
      report_lack(Diagnostic::no_cgroups, "cgroups");
    if (options_.wanted.time && (!profile.timeline || profile.timeline->empty()))
      diagnostics.push_back({Diagnostic::no_times});
    return diagnostics;
  }

  const ImportOptions& options_;
  BinaryStore& store_;
  ThreadPool& pool_;
  Merger merger_;
  SampleFilter offered_;
  // Rings with other labels are of another machine or run.
  std::map<std::vector<LabelText>, std::vector<Input>> rings_;
  std::map<std::vector<LabelText>, std::vector<RingDump>> firmware_dumps_;
  std::map<std::pair<std::vector<LabelText>, std::string>, std::vector<Input>> perf_parts_;
  Diagnostics skipped_;
  bool has_usable_ = false;
  bool has_path_labels_ = false;
};

}  // namespace

std::vector<InputSource> drain_streams(std::span<const std::string> paths) {
  std::vector<InputSource> inputs;
  inputs.reserve(paths.size());
  for (const std::string& path : paths) {
    try {
      inputs.push_back(is_stream(path) ? InputSource(open_input(path)) : InputSource(path));
    } catch (const Error& error) {
      if (!is_about(error, path)) throw;
      inputs.emplace_back(error);
    }
  }
  return inputs;
}

ImportedInputs import_inputs(std::span<const InputSource> inputs, const ImportOptions& options,
                             BinaryStore& store, ThreadPool& pool) {
  return InputsImporter(options, store, pool).run(inputs);
}

}  // namespace tconv
