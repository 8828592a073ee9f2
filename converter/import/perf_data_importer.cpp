#include "import/perf_importer.h"
#include "import/perf_records.h"
#include "perf/record_reader.h"

namespace tconv {

CaptureFacts import_perf_data(const Input& input, const ImportContext& context) {
  constexpr uint64_t kProgressStep = 4096;
  const perf::PerfFile file(input);
  PerfRecords records(file.metadata, context);
  perf::RecordReader reader(file, records.attrs());
  uint64_t count = 0;
  while (const perf::Record* record = reader.next()) {
    records.add(*record, reader.owner());
    if (++count % kProgressStep == 0 && context.on_progress)
      context.on_progress(reader.fraction_read());
  }
  CaptureFacts facts = records.finish();
  facts.unfinished = file.unfinished;
  facts.missing_bytes = file.missing_bytes;
  facts.damaged_features = file.damaged_features;
  facts.unreadable_bytes = reader.unreadable_bytes();
  facts.damaged_records += reader.unknown_records();
  facts.late_records = reader.late_records();
  return facts;
}

}  // namespace tconv
