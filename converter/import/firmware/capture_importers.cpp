#include "import/firmware/capture_importers.h"

#include "address_list/address_list.h"
#include "gmon/gmon_file.h"
#include "import/firmware/firmware_importer.h"
#include "swo/swo_trace.h"

namespace tconv {

CaptureFacts import_swo_trace(const Input& input, const ImportContext& context) {
  CaptureFacts facts;
  for (const firmware::Recording& recording : swo::read_trace(input.file.bytes()))
    add_recording(recording, context, facts);
  return facts;
}

CaptureFacts import_gmon(const Input& input, const ImportContext& context) {
  return import_recording(gmon::read_gmon(input), context);
}

CaptureFacts import_address_list(const Input& input, const ImportContext& context) {
  return import_recording(address_list::read_address_list(input), context);
}

}  // namespace tconv
