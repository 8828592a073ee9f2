#include "ctf/packet_time.h"

#include <algorithm>
#include <vector>

#include "base/text_lines.h"

namespace tconv::ctf {
namespace {

constexpr std::string_view kEventHeader = "event.header:=";

// Metadata without its blanks and comments.
struct BareMetadata {
  explicit BareMetadata(std::string_view whole) {
    bool is_quoted = false;
    for (size_t at = 0; at < whole.size(); ++at) {
      const std::string_view rest = whole.substr(at);
      if (rest[0] == '"') is_quoted = !is_quoted;
      if (!is_quoted && rest.starts_with("/*")) {
        at = std::min(whole.find("*/", at + 2), whole.size()) + 1;
      } else if (!is_quoted && rest.starts_with("//")) {
        at = std::min(whole.find('\n', at), whole.size());
      } else if (!is_blank(rest[0]) && rest[0] != '\n') {
        text += rest[0];
        places.push_back(at);
      }
    }
  }

  bool has(std::string_view part) const { return text.find(part) != std::string::npos; }

  // The header's type is declared in place, or is a struct with a name, or an alias.
  bool has_time_in_header() const {
    if (!has(kEventHeader)) return false;
    size_t start = text.find(kEventHeader) + kEventHeader.size();
    const std::string type = text.substr(start, text.find_first_of("{;", start) - start);
    const size_t alias = text.find("}:=" + type + ";");
    if (alias != std::string::npos)
      return text.find("timestamp;", text.rfind("typealias", alias)) < alias;
    if (text.compare(start + type.size(), 1, ";") == 0) start = text.find(type + "{");
    return text.find("timestamp;", start) < text.find("};", start);
  }

  std::string text;
  std::vector<size_t> places;  // Of each character, in the whole.
};

}  // namespace

bool has_untimed_packets(std::string_view metadata) {
  const BareMetadata bare(metadata);
  return !bare.has("timestamp_begin") && bare.has_time_in_header();
}

std::optional<std::string> with_packet_time(std::string_view metadata) {
  const BareMetadata bare(metadata);
  if (!metadata.starts_with("/*") || !bare.has(kEventHeader) || bare.has("packet.context") ||
      bare.has("packet.header") || bare.text.find("clock{") != bare.text.rfind("clock{"))
    return std::nullopt;
  return std::string(metadata).insert(
      bare.places[bare.text.find(kEventHeader)],
      "packet.context := struct { integer { size = 64; } timestamp_begin; }; ");
}

}  // namespace tconv::ctf
