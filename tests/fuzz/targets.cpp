#include "fuzz/targets.h"

#include <algorithm>
#include <cstdlib>

#include "address_list/address_list.h"
#include "base/error.h"
#include "coresight/formatter.h"
#include "coresight/synchronisation.h"
#include "coresight/trace_snapshot.h"
#include "ctf/packet_time.h"
#include "dwarf/inline_chains.h"
#include "elf/core_file.h"
#include "elf/elf_file.h"
#include "esp/core_image.h"
#include "esp/panic_log.h"
#include "firmware/firmware_ring.h"
#include "firmware/ring_stream.h"
#include "firmware/survey.h"
#include "folded/folded_reader.h"
#include "gdb/backtrace_log.h"
#include "gecko/chunks.h"
#include "gecko/json_profile.h"
#include "gmon/gmon_file.h"
#include "go/go_chains.h"
#include "go/go_rules.h"
#include "gperftools/cpu_profile.h"
#include "gperftools/heap_text.h"
#include "jit/jit_code.h"
#include "kernel/kernel_functions.h"
#include "memory_dump/memory_dump.h"
#include "module/module.h"
#include "perf/perf_file.h"
#include "perf/trace_units.h"
#include "perf_ring/ring_dump.h"
#include "perf_script/script_reader.h"
#include "pipeline/load.h"
#include "pipeline/outputs.h"
#include "pprof/pprof_reader.h"
#include "proc_maps/proc_maps.h"
#include "qemu_log/log_reader.h"
#include "qemu_stream/stream_reader.h"
#include "sources/code_names.h"
#include "support/convert.h"
#include "swo/analyser_export.h"
#include "swo/orbflow.h"
#include "swo/swo_trace.h"
#include "systemview/recording.h"
#include "tarmac/tarmac_reader.h"
#include "terminal/logged_addresses.h"
#include "tracing/sched_events.h"
#include "unwind/unwinder.h"
#include "zephyr/ctf_trace.h"
#include "zephyr/perf_log.h"
#include "zip/zip_directory.h"

namespace tconv::test {
namespace {

// All the way to every output.
void convert(Bytes bytes, LoadOptions options = {}) {
  if (options.search.sysroots.empty()) options.search.sysroots = {TCONV_SAMPLES "/demo/sysroot"};
  options.naming.inline_frames = false;
  options.reading.keeps_timeline = options.reading.adds_off_cpu = true;
  options.reading.wants_branch_records = true;
  options.reading.dumps.trace_clock = 1e6;
  const InputSource input = Input{"input", MappedFile::of_memory(bytes)};
  ThreadPool pool(1);
  try {
    const LoadedProfile loaded = load_profile({&input, 1}, options, pool);
    require_valid(loaded.profile);
    for (const OutputFormat& format : output_formats()) {
      if (format.write == nullptr) continue;  // It is for a build, and needs the binary's code.
      StringSink sink;
      format.write(loaded.profile, {.labels = {.time = true}}, sink, pool);
    }
  } catch (const Error&) {
    return;
  }
}

// Without the test, each target would drift off into the others' formats.
template <bool (*kRecognises)(Bytes)>
void convert_if(Bytes bytes) {
  if (kRecognises(bytes)) convert(bytes);
}

bool is_gecko_ring(Bytes bytes) {
  return CoreFile::recognises(bytes) || !gecko::chunks_in_dump(bytes).empty();
}

bool is_text_capture(Bytes bytes) {
  return zephyr::is_perf_log(bytes) || perf_script::is_script(bytes) || is_folded(bytes);
}

void perf_ring(Bytes bytes) {
  LoadOptions options;
  options.reading.dumps.attr = TCONV_SAMPLES "/rings/armv7-backward-overwrite.attr";
  if (perf::RingDump::recognises(bytes)) convert(bytes, options);
}

void qemu_log_of_any_target(Bytes bytes) {
  if (!qemu_log::is_log(bytes)) return;
  for (const std::string_view name : {"arm", "riscv32", "x86_64", "mips"}) {
    LoadOptions options;
    options.reading.dumps.architecture = find_architecture(name);
    convert(bytes, options);
  }
}

// Unwinds from `offset`, with the file's own last bytes as the stack.
class OneFile final : public CodeMap {
 public:
  explicit OneFile(const Code& code) : place_{true, &code} {}

  CodePlace place_of(RuntimeAddress address) override {
    place_.offset = {address.value};
    return place_;
  }

  void unwind_from(uint64_t offset, Bytes bytes) {
    if (place_.architecture() == nullptr) return;
    Registers registers;
    for (Register each = 0; each < kRegisterCount; ++each) registers.set(each, 0x1000);
    registers.set(kProgramCounter, offset);
    std::vector<RuntimeAddress> addresses;
    WalkEnd end;
    for (const bool is_firmware : {false, true}) {
      is_firmware_ = is_firmware;
      unwind(*place_.architecture(), registers,
             {0x1000, bytes.last(std::min<size_t>(bytes.size(), 256))}, *this, rules_, addresses,
             end);
    }
  }

  bool is_firmware() const override { return is_firmware_; }

 private:
  CodePlace place_;
  RuleCache rules_;
  bool is_firmware_ = false;
};

// Gives `use` the module and some sorted addresses of its code.
template <class Use>
void with_module(Bytes bytes, const Use& use) {
  constexpr uint64_t kPlaces = 48;
  ElfFilePtr file;
  try {
    file = ElfFile::from_memory("input", std::string(as_text(bytes)));
  } catch (const Error&) {
    return;
  }
  std::vector<uint64_t> addresses;
  for (const ElfSection& section : file->sections()) {
    for (uint64_t index = 0; section.is_code() && index < kPlaces && addresses.size() < 3 * kPlaces;
         ++index) {
      addresses.push_back(section.address + (section.size / kPlaces * index & ~uint64_t{1}));
    }
  }
  std::ranges::sort(addresses);
  use(Module(file, [&] { return file.get(); }), addresses);
}

void debug_file(Bytes bytes) {
  with_module(bytes, [](const Module& module, const std::vector<uint64_t>& addresses) {
    module.symbols();  // A file without sections gives no addresses to look up.
    ThreadPool pool(1);
    const DwarfSources sources{module.debug_file(), nullptr, "",
                               [](const std::string&) { return std::vector<ElfFilePtr>(); }};
    const CodeNames names(
        addresses, [&](uint64_t address) { return module.symbols().find(address); },
        find_inline_chains(sources, addresses, pool), NameStyle::brief);
  });
}

void unwind_data(Bytes bytes) {
  with_module(bytes, [bytes](const Module& module, const std::vector<uint64_t>& addresses) {
    OneFile code(module);
    for (const ElfSegment& segment : module.loaded_segments()) {
      if (!segment.executable) continue;
      for (const uint64_t address : addresses)
        code.unwind_from(address - segment.address + segment.offset, bytes);
      break;
    }
  });
}

void go_table(Bytes bytes) {
  with_module(bytes, [](const Module& module, const std::vector<uint64_t>& /*in_sections*/) {
    const go::FunctionTable* table = module.go_functions();
    std::vector<uint64_t> addresses;
    for (size_t index = 0; table != nullptr && index < std::min<size_t>(table->size(), 64);
         ++index) {
      const std::optional<go::Function> function = table->function(index);
      for (uint64_t part = 0; function && part < 8; ++part) {
        addresses.push_back(function->entry + (function->end - function->entry) / 8 * part);
        for (const std::string_view machine : {"x86_64", "aarch64"})
          go::rule_at(*table, *function, addresses.back(), *find_architecture(machine));
      }
    }
    if (table == nullptr) return;
    const CodeNames names(
        addresses, [&](uint64_t address) { return module.symbols().find(address); },
        go::find_inline_chains(*table, addresses), NameStyle::brief);
  });
}

void jit_file(Bytes bytes) {
  const JitCode jit("input", MappedFile::of_memory(bytes));
  OneFile code(jit);
  for (size_t index = 0; index < std::min<size_t>(jit.log().functions.size(), 64); ++index) {
    const uint64_t offset = jit.offset_of(index) + jit.log().functions[index].size / 2;
    jit.line_at(offset);
    jit.table_for({&offset, 1});
    code.unwind_from(offset, bytes);
  }
}

// The small parsers, which all take any bytes.
void side_file(Bytes bytes) {
  const Kallsyms kallsyms{std::string(as_text(bytes))};
  for (const Kallsyms::Symbol& symbol : kallsyms.symbols())
    KernelFunctions(kallsyms, 0).start_of(symbol.address + 1);
  parse_proc_maps(as_text(bytes));
  stored_zip_entries(bytes);
  tracing::Tracepoints tracepoints;
  tracing::read_tracepoints(bytes, tracepoints);
  for (const auto& [id, tracepoint] : tracepoints) {
    for (const tracing::Field& field : tracepoint.fields) field.value(bytes, ByteOrder::little);
  }
}

// The bytes stand for the formats, for an event's raw data, and for its text.
void sched_event(Bytes bytes) {
  tracing::Tracepoints tracepoints;
  tracing::read_tracepoints(bytes, tracepoints);
  for (const auto& [id, tracepoint] : tracepoints) {
    tracing::SchedEvent event;
    if (auto decoder = tracing::SchedDecoder::of(tracepoint))
      decoder->read(bytes, ByteOrder::little, event);
  }
  for (const char* name : {"sched:sched_switch", "sched:sched_waking", "sched:sched_process_fork",
                           "irq:irq_handler_entry", "ipi:ipi_entry"})
    tracing::parse_sched_text(name, as_text(bytes));
}

// The bytes stand for each file of the snapshot.
void coresight_snapshot(Bytes bytes) {
  const auto split = [](Bytes frames) {
    coresight::split_frames(
        frames, [](uint8_t /*id*/, Bytes stream) { coresight::cortex_m_source_of(stream); }, [] {},
        coresight::origin_of(frames));
  };
  split(bytes);
  if (!coresight::is_trace_snapshot(bytes)) return;
  try {
    const auto read = [&](const std::string& /*name*/) { return std::string(as_text(bytes)); };
    const auto snapshot = coresight::read_trace_snapshot("input", as_text(bytes), read);
    std::string storage;
    split(coresight::trace_in(snapshot.buffers.front(), {&bytes, 1}, storage));
  } catch (const Error&) {
    return;
  }
}

void ctf_metadata(Bytes bytes) {
  if (ctf::has_untimed_packets(as_text(bytes))) ctf::with_packet_time(as_text(bytes));
}

// The metadata is libbabeltrace2's to parse, so only the events vary.
void zephyr_ctf(Bytes bytes) {
  static const MappedFile metadata(TCONV_TESTS "/end_to_end/programs/zephyr.tsdl");
  try {
    firmware::survey_of(zephyr::read_ctf_trace(
        {"input", metadata, {Input{"input", MappedFile::of_memory(bytes)}}}));
  } catch (const Error&) {
    return;
  }
}

void symbol_name(Bytes bytes) {
  for (const NameStyle style : {NameStyle::brief, NameStyle::templates, NameStyle::full})
    display_name(as_text(bytes), style);
  without_template_arguments(as_text(bytes));
}

// Its checksum would keep nearly all inputs from the list of tasks.
void esp_dump(Bytes bytes) {
  const std::optional<esp::CoreHeader> header = esp::CoreHeader::parse(bytes);
  if (!header || header->size > bytes.size()) return;
  if (const auto list = esp::read_task_list(*header, bytes.first(header->size))) {
    for (const esp::Task& task : list->tasks)
      esp::task_name(list->memory.at(task.control_block), task.control_block);
  }
}

void esp_log(Bytes bytes) {
  terminal::addresses_in(as_text(bytes));
  convert_if<esp::is_panic_log>(bytes);
}

void perf_trace_units(Bytes bytes) {
  if (auto units = perf::TraceUnits::parse({bytes, ByteOrder::little}))
    units->set_hardware_id(0, bytes.back());
}

constexpr std::array kTargets = {
    FuzzTarget{"perf_trace_units", perf_trace_units},
    FuzzTarget{"perf_data", convert_if<perf::PerfFile::recognises>},
    FuzzTarget{"perf_ring", perf_ring},
    FuzzTarget{"gecko_json", convert_if<gecko::is_json_profile>},
    FuzzTarget{"gecko_ring", convert_if<is_gecko_ring>},
    FuzzTarget{"firmware", convert_if<firmware::holds_ring>},
    FuzzTarget{"ring_stream", convert_if<firmware::is_ring_stream>},
    FuzzTarget{"swo", convert_if<swo::is_trace>},
    FuzzTarget{"swo_export", convert_if<swo::is_exported_trace>},
    FuzzTarget{"swo_orbflow", convert_if<swo::is_orbflow>},
    FuzzTarget{"qemu_stream", convert_if<qemu_stream::is_stream>},
    FuzzTarget{"coresight_snapshot", coresight_snapshot},
    FuzzTarget{"systemview", convert_if<systemview::is_recording>},
    FuzzTarget{"ctf_metadata", ctf_metadata},
    FuzzTarget{"zephyr_ctf", zephyr_ctf},
    FuzzTarget{"tarmac", convert_if<tarmac::is_tarmac>},
    FuzzTarget{"esp_dump", esp_dump},
    FuzzTarget{"esp_log", esp_log},
    FuzzTarget{"heap_text", convert_if<gperftools::is_heap_text>},
    FuzzTarget{"cpu_profile", convert_if<gperftools::is_cpu_profile>},
    FuzzTarget{"gmon", convert_if<gmon::is_gmon>},
    FuzzTarget{"address_list", convert_if<address_list::is_address_list>},
    FuzzTarget{"gdb_log", convert_if<gdb::is_backtrace_log>},
    FuzzTarget{"qemu_log", qemu_log_of_any_target},
    FuzzTarget{"memory_dump", convert_if<memory_dump::is_memory_dump>},
    FuzzTarget{"pprof", convert_if<pprof::Reader::recognises>},
    FuzzTarget{"text_capture", convert_if<is_text_capture>},
    FuzzTarget{"jit_file", jit_file},
    FuzzTarget{"side_file", side_file},
    FuzzTarget{"sched_event", sched_event},
    FuzzTarget{"debug_file", debug_file},
    FuzzTarget{"unwind_data", unwind_data},
    FuzzTarget{"go_table", go_table},
    FuzzTarget{"symbol_name", symbol_name},
};

}  // namespace

std::span<const FuzzTarget> fuzz_targets() { return kTargets; }

}  // namespace tconv::test
