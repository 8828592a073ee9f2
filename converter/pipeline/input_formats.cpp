#include "pipeline/input_formats.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"
#include "firmware/firmware_ring.h"
#include "folded/folded_reader.h"
#include "gecko/chunks.h"
#include "gecko/json_profile.h"
#include "import/core_file.h"
#include "import/firmware_importer.h"
#include "import/gecko_importer.h"
#include "import/named_importers.h"
#include "import/perf/perf_importer.h"
#include "perf/perf_file.h"
#include "perf_ring/ring_dump.h"
#include "perf_script/script_reader.h"
#include "pprof/pprof_reader.h"
#include "zephyr/perf_log.h"

namespace tconv {
namespace {

struct Importer {
  std::string_view kind;
  bool (*recognises)(Bytes);
  CaptureFacts (*import)(const Input&, const ImportContext&);
};

// Those with the surest signs come first. A firmware ring can lie in any memory, a core file's too.
constexpr std::array kImporters = {
    Importer{"perf.data", perf::PerfFile::recognises, import_perf_data},
    Importer{"Firefox's JSON", gecko::is_json_profile, import_gecko_json},
    Importer{"firmware rings", firmware::holds_ring, import_firmware_image},
    Importer{"Firefox's core files", CoreFile::recognises, import_gecko_core},
    Importer{"Firefox's ring", [](Bytes bytes) { return !gecko::chunks_in_dump(bytes).empty(); },
             import_gecko_chunks},
    Importer{"pprof", pprof::Reader::recognises, import_pprof},
    Importer{"logs of Zephyr's perf", zephyr::is_perf_log, import_zephyr_log},
    Importer{"`perf script` text", perf_script::is_script, import_perf_script},
    Importer{"folded stacks", is_folded, import_folded},
};

bool is_perf_ring(const Input& input) { return perf::RingDump::recognises(input.file.bytes()); }

CaptureFacts import_one(const Input& input, const ImportContext& context) {
  const Bytes bytes = input.file.bytes();
  for (const Importer& importer : kImporters) {
    if (importer.recognises(bytes)) return importer.import(input, context);
  }
  if (bytes.empty()) throw Error(input.name, "is empty");
  if (ElfFile::recognises(bytes)) {
    throw Error(input.name,
                "is a program, not a capture; give it with --elf beside a dump, or its folder with "
                "--debug-dir");
  }
  if (!context.options.dumps.elfs.empty()) {
    throw Error(input.name,
                "is not a capture that tconv knows, and holds no ring; a dump must be raw bytes, "
                "and cover a ring that was set up");
  }
  throw Error(input.name, "is not a capture that tconv knows. It reads " + input_kinds());
}

}  // namespace

std::string input_kinds() {
  std::string kinds;
  for (const Importer& importer : kImporters) kinds.append(importer.kind).append(", ");
  return kinds + "and perf rings";
}

std::vector<std::vector<Input>> group_into_captures(std::span<const Input> inputs) {
  std::vector<std::vector<Input>> captures;
  std::optional<size_t> rings;
  for (const Input& input : inputs) {
    const bool is_ring = is_perf_ring(input);
    if (!is_ring || !rings) captures.emplace_back();
    if (is_ring && !rings) rings = captures.size() - 1;
    (is_ring ? captures[rings.value_or(0)] : captures.back()).push_back(input);
  }
  return captures;
}

CaptureFacts import_capture(std::span<const Input> capture, const ImportContext& context) {
  const Input& first = capture.front();
  CaptureFacts facts =
      is_perf_ring(first) ? import_perf_rings(capture, context) : import_one(first, context);
  facts.name = first.name;
  facts.threads_end = context.profile.threads.size();
  if (capture.size() > 1) facts.name += " and " + count_of(capture.size() - 1, "more ring");
  facts.packing_is_damaged = std::ranges::any_of(capture, &Input::packing_is_damaged);
  if (context.profile.architecture.empty()) context.profile.architecture = facts.architecture;
  return facts;
}

}  // namespace tconv
