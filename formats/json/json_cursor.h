// Steps through mapped JSON and builds nothing, so that several long arrays can be read side by
// side. simdjson would copy and index the whole file first.
#pragma once

#include <optional>
#include <string_view>

#include "base/input.h"

namespace tconv {

// All methods throw Error if the text is cut short or is not what they expect.
class JsonCursor {
 public:
  // `text` is a part of the input. Pages behind the cursor are released.
  JsonCursor(const Input& input, std::string_view text)
      : input_(&input), rest_(text), kept_(text.data()) {}
  explicit JsonCursor(const Input& input);

  // `visit` gets each key, still escaped, and must take the value. Null is an empty object.
  template <class Visit>
  void members(const Visit& visit) {  // NOLINT(misc-no-recursion)
    for (bool more = enter('{', '}'); more; more = goes_on('}')) visit(key());
  }
  // `visit` must take an item. Null is an empty array.
  template <class Visit>
  void items(const Visit& visit) {  // NOLINT(misc-no-recursion)
    for (bool more = enter('[', ']'); more; more = goes_on(']')) visit();
  }

  // Whether the array or object that starts here has anything in it.
  bool enter(char opening, char closing);
  // After an item or a member: whether another follows.
  bool goes_on(char closing);
  std::string_view key();

  // Takes any value, and returns its text.
  std::string_view skip();
  // Nothing for null. Booleans are 0 and 1.
  std::optional<double> number();

  const char* position() const { return rest_.data(); }

  [[noreturn]] void fail() const;

 private:
  char peek();
  void expect(char sign);
  void skip_string();
  void release_pages();

  const Input* input_;
  std::string_view rest_;
  const char* kept_;  // The pages before it have been released.
};

}  // namespace tconv
