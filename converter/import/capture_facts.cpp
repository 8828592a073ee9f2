#include "import/capture_facts.h"

#include <fmt/core.h>

#include "base/text.h"

namespace tconv {

std::vector<std::string> CaptureFacts::losses() const {
  std::vector<std::string> messages;
  const auto warn = [&](const std::string& text) { messages.push_back(text); };
  if (packing_is_damaged)
    warn("its compression is cut or damaged; what could be unpacked was read");
  if (unfinished) {
    warn(
        "the recorder did not finish it (was it killed?); every whole record was read, but the "
        "build ids at its end are missing");
  } else if (missing_bytes > 0) {
    warn(
        fmt::format("is cut short: {} of records and the build ids after them are missing; every "
                    "whole record was read; copy it again for the rest",
                    count_of(missing_bytes, "byte")));
  }
  // A cut leaves less than one record behind, and has been told already.
  const bool explained = (unfinished || missing_bytes > 0) && unreadable_bytes <= UINT16_MAX;
  if (unreadable_bytes > 0 && !explained) {
    warn(fmt::format("{} of its records are cut or damaged; any samples there are lost",
                     count_of(unreadable_bytes, "byte")));
  }
  if (damaged_features > 0) {
    warn(fmt::format("{} of its header cut or damaged; build ids or event names may be missing",
                     count_of(damaged_features, "section")));
  }
  if (damaged_samples > 0) {
    warn(fmt::format("skipped {}: damaged, or of no recorded event",
                     count_of(damaged_samples, "sample")));
  }
  if (damaged_records > 0) {
    warn(fmt::format("skipped {}; samples, names or mappings may be missing",
                     count_of(damaged_records, "damaged record")));
  }
  // Newer versions of perf count the same loss both ways.
  if (lost_records > 0 || lost_samples > 0) {
    warn(
        fmt::format("the kernel lost {} while recording; record with a larger buffer (-m) or a "
                    "lower rate (-F)",
                    lost_records > lost_samples ? count_of(lost_records, "record")
                                                : count_of(lost_samples, "sample")));
  }
  if (throttlings > 0) {
    warn(
        fmt::format("the kernel throttled sampling {}, so some work is under-counted; record with "
                    "a lower rate (-F)",
                    count_of(throttlings, "time")));
  }
  if (dropped_by_firmware > 0) {
    warn(
        fmt::format("the firmware dropped {} since it started: too large for the ring, or made "
                    "during another write",
                    count_of(dropped_by_firmware, "record")));
  }
  if (bad_lines > 0)
    warn(fmt::format("skipped {} that could not be read; samples or frames may be missing",
                     count_of(bad_lines, "line")));
  messages.insert(messages.end(), lacks.begin(), lacks.end());
  return messages;
}

}  // namespace tconv
