#include "import/input_formats.h"

#include <algorithm>
#include <array>

#include "address_list/address_list.h"
#include "base/elf_notes.h"
#include "base/error.h"
#include "coresight/trace_snapshot.h"
#include "ctf/trace_files.h"
#include "elf/core_file.h"
#include "esp/panic_log.h"
#include "firmware/firmware_ring.h"
#include "firmware/ring_stream.h"
#include "folded/folded_reader.h"
#include "gdb/backtrace_log.h"
#include "gecko/chunks.h"
#include "gecko/json_profile.h"
#include "gmon/gmon_file.h"
#include "gperftools/cpu_profile.h"
#include "gperftools/heap_text.h"
#include "memory_dump/memory_dump.h"
#include "perf/perf_file.h"
#include "perf_ring/ring_dump.h"
#include "perf_script/script_reader.h"
#include "pprof/pprof_reader.h"
#include "processed/processed_profile.h"
#include "qemu_log/log_reader.h"
#include "qemu_stream/stream_reader.h"
#include "swo/analyser_export.h"
#include "swo/orbflow.h"
#include "swo/swo_trace.h"
#include "systemview/recording.h"
#include "tarmac/tarmac_reader.h"
#include "terminal/terminal_log.h"
#include "zephyr/perf_log.h"

namespace tconv {
namespace {

constexpr InputFormat kZephyrLog{"logs of Zephyr's perf", zephyr::is_perf_log, import_zephyr_log};

// Those with the surest signs come first. A firmware ring can lie in any memory, a core file's too.
constexpr std::array kFormats = {
    InputFormat{"perf rings", perf::RingDump::recognises, import_perf_ring, &kPerfRingJoiner},
    InputFormat{"perf.data", perf::PerfFile::recognises, import_perf_data, &kPerfPartJoiner},
    InputFormat{"traces of its QEMU plugin", qemu_stream::is_stream, import_qemu_stream},
    InputFormat{"the Firefox Profiler's processed JSON", processed::is_processed_profile,
                import_processed_profile},
    InputFormat{"Firefox's JSON", gecko::is_json_profile, import_gecko_json},
    InputFormat{"heap profiles of jemalloc and gperftools", gperftools::is_heap_text,
                import_heap_text},
    InputFormat{"gperftools' CPU profiles", gperftools::is_cpu_profile, import_cpu_profile},
    InputFormat{"gmon.out", gmon::is_gmon, import_gmon},
    InputFormat{"Orbuculum's files", swo::is_orbflow, import_orbflow},
    InputFormat{"QEMU's logs", qemu_log::is_log, import_qemu_log},
    InputFormat{"firmware rings", firmware::holds_ring, import_ring_dump, &kFirmwareDumpJoiner},
    InputFormat{"firmware rings sent over a UART", firmware::is_ring_stream, import_ring_stream},
    InputFormat{"Firefox's core files", is_gecko_core, import_gecko_core},
    InputFormat{"ESP-IDF's core dumps", is_esp_dump, import_esp_dump},
    InputFormat{"core files", CoreFile::recognises, import_core},
    InputFormat{"Firefox's ring", [](Bytes bytes) { return !gecko::chunks_in_dump(bytes).empty(); },
                import_gecko_chunks},
    InputFormat{"CoreSight snapshots", coresight::is_trace_snapshot, import_coresight_snapshot},
    InputFormat{"pprof", pprof::Reader::recognises, import_pprof},
    InputFormat{"SystemView's recordings", systemview::is_recording, import_systemview,
                &kSystemViewJoiner, systemview::is_named_as_recording},
    InputFormat{"Zephyr's CTF", ctf::is_metadata, import_ctf, &kCtfJoiner, ctf::is_channel},
    InputFormat{"Tarmac traces", tarmac::is_tarmac, import_tarmac},
    kZephyrLog,
    InputFormat{"dumps of RAM as text", holds_ring_as_text, import_ring_dump, &kFirmwareDumpJoiner},
    InputFormat{"logs of ESP-IDF's panics", esp::is_panic_log, import_esp_log},
    InputFormat{"gdb's backtraces", gdb::is_backtrace_log, import_backtraces},
    InputFormat{"a logic analyser's export of SWO", swo::is_exported_trace, import_swo_export},
    InputFormat{"lists of addresses", address_list::is_address_list, import_address_list},
    InputFormat{"`perf script` text", perf_script::is_script, import_perf_script},
    InputFormat{"folded stacks", is_folded, import_folded},
    InputFormat{"SWO traces", swo::is_trace, import_swo_trace},
};

// pprof's old text for all but heaps, as Go's `?debug=1` writes it. It is full of addresses, and
// has no reader.
bool is_legacy_pprof(Bytes bytes) {
  constexpr std::array kHeadings = {"--- threadz ",
                                    "--- heapz ",
                                    "--- contentionz ",
                                    "--- contention:",
                                    "--- mutex:",
                                    "goroutine profile: total ",
                                    "threadcreate profile: total "};
  constexpr size_t kLinesOfTitle = 5;
  size_t lines = 0;
  bool is_legacy = false;
  terminal::for_each_logged_line(terminal::head_of_log(bytes), [&](std::string_view line) {
    is_legacy =
        std::ranges::any_of(kHeadings, [&](const char* each) { return line.starts_with(each); });
    return !is_legacy && ++lines < kLinesOfTitle;
  });
  return is_legacy;
}

}  // namespace

const InputFormat& format_of_input(const Input& input, const DumpOptions& options) {
  const Bytes bytes = input.file.bytes();
  if (is_legacy_pprof(bytes)) {
    throw Error(input.name,
                "is in pprof's legacy text format, which tconv does not read; convert it with "
                "`pprof -proto PROGRAM FILE`, or fetch Go's profile without ?debug=1");
  }
  for (const InputFormat& format : kFormats) {
    if (format.recognises(bytes) ||
        (format.recognises_place != nullptr && format.recognises_place(input)))
      return format;
  }
  if (zephyr::holds_perf_log(bytes)) return kZephyrLog;
  if (bytes.empty()) throw Error(input.name, "is empty");
  if (is_elf(bytes)) {
    throw Error(input.name,
                "is a program, not a capture; give it with --elf beside a dump, or its folder with "
                "--debug-dir");
  }
  if (!options.elfs.empty() || memory_dump::is_memory_dump(bytes)) {
    throw Error(input.name,
                "is not a capture that tconv knows, and holds no ring; a dump must cover a ring "
                "that was set up");
  }
  throw Error(input.name, "is not a capture that tconv knows. It reads " + input_kinds());
}

std::string input_kinds() {
  std::string kinds;
  for (const InputFormat& format : std::span(kFormats).subspan(1))
    kinds.append(format.name).append(", ");
  return kinds.append("and ").append(kFormats.front().name);
}

}  // namespace tconv
