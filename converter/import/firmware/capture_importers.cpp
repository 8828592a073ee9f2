#include "import/firmware/capture_importers.h"

#include "address_list/address_list.h"
#include "gmon/gmon_file.h"
#include "import/firmware/firmware_importer.h"
#include "swo/analyser_export.h"
#include "swo/swo_trace.h"

namespace tconv {
namespace {

CaptureFacts import_trace(Bytes bytes, const ImportContext& context) {
  CaptureFacts facts;
  for (const firmware::Recording& recording : swo::read_trace(bytes))
    add_recording(recording, context, facts);
  return facts;
}

}  // namespace

CaptureFacts import_swo_trace(const Input& input, const ImportContext& context) {
  return import_trace(input.file.bytes(), context);
}

CaptureFacts import_swo_export(const Input& input, const ImportContext& context) {
  const swo::ExportedBytes exported = swo::read_export(as_text(input.file.bytes()));
  CaptureFacts facts = import_trace(as_bytes(exported.bytes), context);
  facts.bad_lines = exported.bad_lines;
  return facts;
}

CaptureFacts import_gmon(const Input& input, const ImportContext& context) {
  return import_recording(gmon::read_gmon(input), context);
}

CaptureFacts import_address_list(const Input& input, const ImportContext& context) {
  return import_recording(address_list::read_address_list(input), context);
}

}  // namespace tconv
