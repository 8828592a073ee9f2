// The samples of a Gecko profile are the one part that grows with its length. They stay in the
// mapped file, and the JSON parser gets the rest.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <vector>

#include "json/json_cursor.h"

namespace tconv::gecko {

inline constexpr uint32_t kNoRow = UINT32_MAX;
inline constexpr int kDeepestProcess = 32;

// So that no time overflows when it is counted in nanoseconds.
inline double clamped_time(double milliseconds) { return std::clamp(milliseconds, -4e12, 4e12); }
inline uint32_t row_number(double number) {
  return number >= 0 && number < kNoRow ? static_cast<uint32_t>(number) : kNoRow;
}

struct JsonSample {
  uint32_t stack = kNoRow;
  double time = 0;
  std::optional<double> cpu_time;
};

// A thread's table of samples. Its methods throw Error if that is damaged.
class JsonSamples {
 public:
  JsonSamples() = default;
  // Takes the table at the cursor.
  JsonSamples(const Input& input, JsonCursor& cursor);

  // Nothing if there are none.
  std::optional<double> earliest_time() const { return earliest_time_; }
  // Only if the file has them in another order are they all held in memory.
  void for_each_in_time_order(const std::function<void(const JsonSample&)>& visit) const;

 private:
  enum class Cell : uint8_t { other, stack, time, cpu_time };

  void survey(JsonCursor& rows);
  template <class Visit>
  void read(JsonCursor& rows, const Visit& visit) const;

  const Input* input_ = nullptr;
  std::vector<Cell> columns_;
  std::string_view data_;
  std::optional<double> earliest_time_;
  bool is_in_order_ = true;
};

struct SplitProfile {
  std::string json;  // In it, each thread's samples are a position in `samples`.
  std::vector<JsonSamples> samples;
};
SplitProfile split_off_samples(const Input& input);

}  // namespace tconv::gecko
