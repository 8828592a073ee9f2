#include "import/firmware/firmware_importer.h"

#include <map>

#include "base/text.h"
#include "firmware/firmware_ring.h"
#include "import/direct_process.h"
#include "process/linked_file.h"
#include "unwind/unwinder.h"
#include "zephyr/perf_log.h"

namespace tconv {
namespace {

class FirmwareImporter final : private CodeMap {
 public:
  FirmwareImporter(const firmware::Recording& recording, const ImportContext& context)
      : recording_(recording),
        context_(context),
        profile_(context.profile),
        architecture_(context.options.dumps.architecture) {
    map_firmware();
  }

  void run(CaptureFacts& facts) {
    const bool has_clock = recording_.period != 0;
    const EventId event = profile_.intern_event(
        {.name = has_clock ? "cpu-clock" : "timer", .is_clock = has_clock, .measures_time = true});
    std::vector<std::optional<SampleGroup>> groups(recording_.snapshots.size());
    DirectProcess process(context_, 1, name_);
    std::map<uint32_t, SampledThread> threads;
    const auto thread_of = [&](uint32_t number) {
      SampledThread& known = threads[number];
      const auto name = recording_.thread_names.find(number);
      if (!known.task)
        known = process.add_thread(static_cast<int32_t>(number),
                                   name != recording_.thread_names.end() ? name->second : name_);
      return known;
    };

    const int64_t start = recording_.samples.empty() ? 0 : recording_.samples.front().time;
    for (const firmware::Sample& sample : recording_.samples) {
      const auto [task, thread] = thread_of(sample.thread);
      if (!task || !context_.filter.keeps_sample(profile_.events[event], SampleGroup::kNoCpu,
                                                 sample.time - start))
        continue;
      std::optional<SampleGroup>& known = groups[sample.snapshot];
      SampleGroup group =
          known ? *known : known.emplace(stack_of(recording_.snapshots[sample.snapshot]));
      group.task = task;
      group.event = event;
      profile_.add_sample(group, {thread, has_clock ? recording_.period : 1, sample.time - start});
    }
    for (const firmware::Marker& marker : recording_.markers) {
      const auto [task, thread] = thread_of(marker.thread);
      if (!task) continue;
      profile_.details.of(thread).markers.push_back(
          {profile_.strings.intern(marker.text), marker.time - start});
    }
    add_facts(facts);
  }

 private:
  // The ring's build id vouches for the first --elf, or finds the file without one.
  void map_firmware() {
    std::vector<DumpOptions::Elf> elfs = context_.options.dumps.elfs;
    if (elfs.empty()) elfs.emplace_back();
    for (const DumpOptions::Elf& elf : elfs) {
      const bool is_first = &elf == elfs.data();
      const LinkedFile file =
          LinkedFile::given(elf.path, is_first ? recording_.build_id : BuildId(), context_.images);
      const bool is_found = file.map(elf.address, space_);
      if (!is_first) continue;
      // Without its file, all addresses are still the firmware's.
      const Image& image = file.image();
      if (!is_found) space_.map({{0}, {UINT64_MAX}, {0}, &image});
      context_.images.mark_program(image);
      name_ = base_name(image.identity().path);
      if (architecture_ == nullptr) architecture_ = image.code()->architecture();
    }
  }

  CodePlace place_of(RuntimeAddress address) override {
    const Mapping* mapping = space_.find(address);
    if (mapping == nullptr) return {};
    return {true, mapping->image->code(), mapping->offset_of(address)};
  }

  bool is_firmware() const override { return true; }

  std::optional<FrameRule> exception_frame(uint64_t return_address,
                                           uint64_t stack_pointer) override {
    if (architecture_->exception_frame == nullptr) return std::nullopt;
    return architecture_->exception_frame(return_address, stack_pointer, stack_);
  }

  StackEnd walk(const firmware::Snapshot& snapshot, std::vector<RuntimeAddress>& addresses) {
    const bool can_unwind =
        architecture_ != nullptr && snapshot.registers.contains(architecture_->stack_pointer);
    if (can_unwind) {
      Registers registers;
      for (const auto& [number, value] : snapshot.registers)
        registers.set(architecture_->register_of(number), value);
      registers.set(kProgramCounter, snapshot.chain.front());
      stack_ = {registers[architecture_->stack_pointer], as_bytes(snapshot.stack),
                recording_.order};
      return unwind(*architecture_, registers, stack_, *this, rules_, addresses);
    }
    for (const uint64_t marked : snapshot.chain) {
      const uint64_t address =
          architecture_ != nullptr ? architecture_->without_mode_bit(marked) : marked;
      if (addresses.empty() || address != 0)
        addresses.push_back(FrameAddress::in_chain(address, addresses.empty()).instruction());
    }
    if (snapshot.registers.empty()) return StackEnd::recorded_chain;
    return architecture_ == nullptr ? StackEnd::file_missing : StackEnd::no_unwind_rule;
  }

  SampleGroup stack_of(const firmware::Snapshot& snapshot) {
    std::vector<RuntimeAddress> addresses;
    SampleGroup group;
    group.end = walk(snapshot, addresses);
    for (size_t depth = addresses.size(); depth-- > 0;) {
      const MappedFrame frame{addresses[depth], space_.find(addresses[depth])};
      group.stack = profile_.stacks.intern({group.stack, context_.location_of(frame)});
    }
    return group;
  }

  void add_facts(CaptureFacts& facts) const {
    facts.recorder = Recorder::firmware;
    if (architecture_ != nullptr) facts.architecture = architecture_->name;
    facts.dropped_by_firmware += recording_.facts.dropped_by_firmware;
    facts.torn_records += recording_.facts.torn_records;
    facts.damaged_samples += recording_.facts.damaged_samples;
    facts.unreadable_bytes += recording_.facts.unreadable_bytes;
    if (context_.options.dumps.elfs.empty() && architecture_ == nullptr) {
      facts.report(Diagnostic::needs_elf);
    }
  }

  const firmware::Recording& recording_;
  const ImportContext& context_;
  Profile& profile_;
  const Architecture* architecture_;
  std::string name_;
  AddressSpace space_;

  RuleCache rules_;
  StackCopy stack_;
};

}  // namespace

CaptureFacts import_firmware_image(const Input& input, const ImportContext& context) {
  CaptureFacts facts;
  for (const firmware::Recording& recording : firmware::read_rings(input))
    FirmwareImporter(recording, context).run(facts);
  return facts;
}

CaptureFacts import_recording(const firmware::Recording& recording, const ImportContext& context) {
  CaptureFacts facts;
  FirmwareImporter(recording, context).run(facts);
  return facts;
}

CaptureFacts import_zephyr_log(const Input& input, const ImportContext& context) {
  return import_recording(zephyr::read_perf_log(input.file.bytes()), context);
}

}  // namespace tconv
