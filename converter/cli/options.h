#pragma once

#include <fmt/format.h>

#include <map>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/text.h"

namespace tconv::cli {

using Strings = std::vector<std::string>;

class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The options that were given, as text. Other arguments are those of "input".
class Values {
 public:
  // Throws UsageError.
  explicit Values(const Strings& arguments);

  bool has(const std::string& name) const { return values_.contains(name); }
  Strings list(const std::string& name) const { return has(name) ? values_.at(name) : Strings{}; }
  std::string text(const std::string& name) const {
    return list(name).empty() ? "" : list(name).back();
  }
  // With each value split at its commas.
  Strings words(const std::string& name) const;

 private:
  std::map<std::string, Strings> values_;
};

std::string help_text();

template <class T>
T choose(std::string_view option, std::string_view word,
         std::initializer_list<std::pair<std::string_view, T>> choices) {
  std::string words;
  for (const auto& [name, value] : choices) {
    if (name == lower_case(word)) return value;
    words += fmt::format("{}{}", words.empty() ? "" : ", ", name);
  }
  throw UsageError(fmt::format("--{} takes one of {}; not '{}'", option, words, word));
}

}  // namespace tconv::cli
