#include "analysis/label_check.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "profile/grouping.h"

namespace tconv {

Diagnostics check_label(const Profile& profile, const std::string& key) {
  if (key.empty()) return {};
  const auto parts = samples_by_label(profile, key);
  if (parts.size() != 1 || parts.begin()->first) return {};
  if (key == label_key::kCgroup) return {{Diagnostic::no_cgroups}};
  std::set<std::string_view> keys = label_keys_in(profile);
  keys.insert({label_key::kProcessName, label_key::kThreadName, label_key::kPid, label_key::kTid});
  return {{Diagnostic::no_such_label, "", {key, fmt::format("{}", fmt::join(keys, ", "))}}};
}

}  // namespace tconv
