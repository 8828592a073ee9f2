#include "swo/swo_trace.h"

#include <algorithm>

#include "swo/itm_stream.h"
#include "swo/tpiu_frames.h"
#include "swo/trace_events.h"

namespace tconv::swo {
namespace {

struct Form {
  std::optional<Framing> framing;
};

std::optional<Form> form_of_part(Bytes part) {
  const Survey bare = survey_itm(part);
  if (bare.is_trace() && bare.damaged_bytes == 0) return Form{};
  const std::optional<Framing> framing = find_framing(part);
  if (framing && (!bare.is_trace() || framing->gain > bare.gain)) return Form{framing};
  return bare.is_trace() ? std::optional(Form{}) : std::nullopt;
}

// One table in some other file may look like a trace, but not most of that file.
bool holds_throughout(Bytes bytes, const Form& form) {
  constexpr size_t kParts = 16;
  constexpr size_t kPartSize = 256;
  int balance = 0;
  const size_t step = std::max(bytes.size() / kParts, kPartSize);
  for (size_t at = 0; at < bytes.size(); at += step) {
    const Bytes part = bytes.subspan(at, std::min(kPartSize, bytes.size() - at));
    if (std::ranges::count(part, 0) == std::ssize(part)) continue;
    const bool fits =
        form.framing ? fits_framing(part, *form.framing) : survey_itm(part).is_clean();
    balance += fits ? 1 : -2;
  }
  return balance >= 0;
}

// The start may be noise from before the baud rate was set, or be all sleep and text. A long part
// is likelier to have enough samples, and a short one to have lost no byte.
std::optional<Form> form_of(Bytes bytes) {
  for (const size_t size : {size_t{16} << 10, size_t{512}}) {
    for (size_t quarter = 0; quarter < 4; ++quarter) {
      const Bytes rest = bytes.subspan(bytes.size() / 4 * quarter);
      if (quarter != 0 && rest.size() < size) break;
      std::optional<Form> form = form_of_part(rest.first(std::min(size, rest.size())));
      if (form && holds_throughout(bytes, *form)) return form;
    }
  }
  return std::nullopt;
}

}  // namespace

bool is_trace(Bytes bytes) { return form_of(bytes).has_value(); }

std::vector<firmware::Recording> read_trace(Bytes bytes) {
  const std::optional<Framing> framing = form_of(bytes).value_or(Form{}).framing;
  std::vector<firmware::Recording> recordings;
  Unframed unframed = framing ? unframe(bytes, *framing) : Unframed{};
  if (!framing) recordings.push_back(record_events({&bytes, 1}, unframed.at_start));
  for (const std::vector<std::string>& stream : unframed.streams) {
    std::vector<Bytes> pieces(stream.size());
    std::ranges::transform(stream, pieces.begin(), as_bytes);
    recordings.push_back(record_events(pieces, unframed.at_start));
  }
  CaptureFacts& facts = recordings.front().facts;
  facts.unreadable_bytes += unframed.within;
  facts.torn_records += unframed.at_end != 0 ? 1 : 0;
  if (unframed.at_start != 0) facts.report(Diagnostic::bytes_before_trace, {}, unframed.at_start);
  return recordings;
}

}  // namespace tconv::swo
