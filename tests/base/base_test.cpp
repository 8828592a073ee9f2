#include <gtest/gtest.h>

#include "base/build_id.h"
#include "base/cursor.h"
#include "base/json_writer.h"
#include "base/text.h"

namespace tconv {
namespace {

using namespace std::string_view_literals;

TEST(Cursor, ReadsBothByteOrders) {
  EXPECT_EQ(Cursor(as_bytes("\1\2\3\4"), ByteOrder::little).u32(), 0x04030201U);
  EXPECT_EQ(Cursor(as_bytes("\1\2\3\4"), ByteOrder::big).u32(), 0x01020304U);
}

TEST(Cursor, ReadsTheLebExamplesOfTheDwarfStandard) {
  Cursor cursor(as_bytes("\xb9\x64\x7e\x80\x7f\xff\x7e"), ByteOrder::little);
  EXPECT_EQ(cursor.uleb(), 12857U);
  EXPECT_EQ(cursor.sleb(), -2);
  EXPECT_EQ(cursor.sleb(), -128);
  EXPECT_EQ(cursor.sleb(), -129);
  EXPECT_TRUE(cursor.ok());
}

TEST(Cursor, StaysFailedAfterReadingPastTheEnd) {
  Cursor cursor(as_bytes("abc"), ByteOrder::little);
  EXPECT_EQ(cursor.u32(), 0U);
  EXPECT_EQ(cursor.u8(), 0U);
  EXPECT_FALSE(cursor.ok());
}

TEST(Cursor, RefusesAnArrayWhoseSizeOverflows) {
  Cursor cursor(as_bytes("12345678"), ByteOrder::little);
  cursor.take_array((uint64_t{1} << 61) + 1, 8);
  EXPECT_FALSE(cursor.ok());
}

TEST(BuildId, MatchesWhateverTheRecorderPaddedOrCut) {
  EXPECT_TRUE(BuildId(as_bytes("\xab\xcd")).matches(BuildId(as_bytes("\xab\xcd\0\0"sv))));
  EXPECT_TRUE(
      BuildId(as_bytes(std::string(32, 'x'))).matches(BuildId(as_bytes(std::string(20, 'x')))));
  EXPECT_FALSE(BuildId(as_bytes("\xab\xcd")).matches(BuildId(as_bytes("\xab\xcd\x01"))));
  EXPECT_TRUE(BuildId(as_bytes("\0\0\0"sv)).empty());
}

TEST(Text, RepairsUtf8) {
  EXPECT_EQ(valid_utf8("gr\xc3\xbcn"), "grün");
  EXPECT_EQ(valid_utf8("cut \xc3"), "cut \uFFFD");
  EXPECT_EQ(valid_utf8("\xed\xa0\x80"), "\uFFFD\uFFFD\uFFFD");  // A surrogate.
}

TEST(Text, DisarmsTerminalControls) {
  EXPECT_EQ(printable("\x1b[2J\n\xc2\x9bü"), R"(\x1b[2J\x0a\x9bü)");
}

TEST(Text, NeverRoundsAShareToNothingOrEverything) {
  EXPECT_EQ(percent(1, 100000), "<0.1%");
  EXPECT_EQ(percent(99999, 100000), "99.9%");
  EXPECT_EQ(percent(1, 8), "12.5%");
}

TEST(JsonWriter, EscapesTheControlsThatATerminalHeeds) {
  EXPECT_EQ(
      written_text([](Sink& sink) { JsonWriter(sink).value("\x1b\xc2\x9b\xc2\xa3\xc4\x9b"); }),
      "\"\\u001b\\u009b\xc2\xa3\xc4\x9b\"");
}

TEST(JsonWriter, WritesNumbersAsTheStandardLibraryDoes) {
  for (int64_t number = 0; number < INT64_MAX / 2; number += 1 + number / 997) {
    for (const int64_t each : {number, -number, number / 10'000 * 10'000 - 1})
      ASSERT_EQ(json_text([&](JsonWriter& json) { json.value(each); }), std::to_string(each));
  }
}

TEST(JsonWriter, NestsAndEscapes) {
  StringSink sink;
  JsonWriter json(sink);
  json.object([&] {
    json.member("a\"", "\\\n\xff");
    json.key("b").array([&] {
      json.value(-1);
      json.array([] {});
      json.value(std::optional<int>());
      json.fixed_point(0);
      json.fixed_points(std::array{1, -1'500'000, 1, 20'000'000}, std::identity());
    });
  });
  sink.finish();
  EXPECT_EQ(sink.text(), R"({"a\"":"\\\u000a�","b":[-1,[],null,0,0.000001,-1.5,0.000001,20]})");
}

}  // namespace
}  // namespace tconv
