#pragma once

#include <fmt/format.h>

#include <map>
#include <string>
#include <vector>

#include "base/text.h"
#include "cli/choices.h"

namespace tconv::cli {

using api::Strings;
using api::UsageError;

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

// For --help.
std::string list_of_options();

// The one of `known` that `typed` is a slip for. Empty if none is near.
std::string word_meant(std::string_view typed, const Strings& known);

// With quotes and backslashes. Throws UsageError.
Strings split_as_a_shell(const std::string& text);

[[noreturn]] void refuse_choice(std::string_view option, std::string_view word,
                                const Strings& choices);

template <class T, size_t kCount>
T choose(std::string_view option, std::string_view word,
         const std::array<Choice<T>, kCount>& choices) {
  for (const auto& [name, value] : choices) {
    if (name == lower_case(word)) return value;
  }
  refuse_choice(option, word, names_in(choices));
}

// The first choice if the option is not given.
template <class T, size_t kCount>
T choose(const Values& values, const char* option, const std::array<Choice<T>, kCount>& choices) {
  return values.has(option) ? choose(option, values.text(option), choices) : choices.front().value;
}

}  // namespace tconv::cli
