#include "import/input_labels.h"

#include <filesystem>
#include <map>

#include "base/text.h"

namespace tconv {

std::optional<LabelText> parse_label(std::string_view text) {
  const size_t sign = text.find('=');
  if (sign == 0 || sign == std::string_view::npos) return std::nullopt;
  return LabelText{valid_utf8(text.substr(0, sign)), valid_utf8(text.substr(sign + 1))};
}

std::vector<LabelText> labels_in_path(const Input& input) {
  namespace fs = std::filesystem;
  fs::path folder = input.folder;
  if (folder.empty() || !input.local_path.empty())
    folder =
        input.folder == input.path() ? input.name : fs::path(input.name).parent_path().native();
  std::vector<LabelText> labels;
  for (const fs::path& part : folder.lexically_normal()) {
    const std::optional<LabelText> label = parse_label(part.native());
    if (label && !label->value.empty()) labels.push_back(*label);
  }
  return labels;
}

std::vector<LabelText> labels_of(const Input& input, const ImportOptions& options) {
  std::map<std::string, std::string> values;
  if (options.labels_from_path) {
    for (const auto& [key, value] : labels_in_path(input)) values[key] = value;
  }
  for (const auto& [key, value] : options.labels) values[key] = value;
  std::vector<LabelText> labels;
  labels.reserve(values.size());
  for (const auto& [key, value] : values) labels.push_back({key, value});
  return labels;
}

}  // namespace tconv
