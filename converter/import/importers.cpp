#include "import/importers.h"

#include <array>

#include "base/error.h"
#include "import/perf_importer.h"
#include "perf/perf_file.h"

namespace tconv {
namespace {

struct Importer {
  bool (*recognises)(Bytes);
  CaptureFacts (*import)(const Input&, const ImportContext&);
};

constexpr std::array kImporters = {
    Importer{perf::PerfFile::recognises, import_perf_data},
};

}  // namespace

CaptureFacts import_capture(const Input& input, const ImportContext& context) {
  const Bytes bytes = input.file.bytes();
  for (const Importer& importer : kImporters) {
    if (!importer.recognises(bytes)) continue;
    CaptureFacts facts = importer.import(input, context);
    facts.name = input.name;
    facts.packing_is_damaged = input.packing_is_damaged;
    return facts;
  }
  if (bytes.empty()) throw Error(input.name, "is empty");
  throw Error(input.name, "is not a capture that tconv knows; give it the output of `perf record`");
}

}  // namespace tconv
