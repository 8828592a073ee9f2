// Prints samples with perf's own format strings, in every layout, and reads them back.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <array>

#include "perf_script/script_reader.h"

namespace tconv::perf_script {
namespace {

constexpr std::array<std::string_view, 13> kThreadNames = {
    "Worker 1", "C2 CompilerThre", "logger",  "#worker", "# 1",     "dd",         "1234",
    "a 12345",  "x [001]",         "pool: 7", "12/34",   "cycles:", "kworker/0:1"};

struct Printed {
  std::string text;
  std::string content;  // As summary_of() gives it.
};

std::string summary_of(const HeadLine& head, std::string_view symbols) {
  return fmt::format("{}|{}|{}|{}|{}|{}|{}|{}\n", head.thread_name, head.pid.value_or(0),
                     head.tid.value_or(0), head.cpu.value_or(0), head.time.value_or(0),
                     head.period.value_or(0), head.event, symbols);
}

void print_sample(Layout layout, std::string_view name, int32_t tid, bool has_chain,
                  Printed& printed) {
  HeadLine head{.layout = layout, .thread_name = name};
  std::string& text = printed.text;
  text += fmt::format("{:>{}} ", name, has_chain ? 1 : 16);
  if (head.has(kPid)) text += fmt::format("{:5}/{:<5} ", head.pid.emplace(77), tid);
  if (head.has(kTid) && !head.has(kPid)) text += fmt::format("{:5} ", tid);
  if (head.has(kTid)) head.tid = tid;
  if (head.has(kCpu)) text += fmt::format("[{:03}] ", head.cpu.emplace(3));
  if (head.has(kMisc)) text += "U     ";
  if (head.has(kTime))
    text += fmt::format("{:5}.000000: ", head.time.emplace(12'000'000'000) / 1'000'000'000);
  if (head.has(kPeriod)) text += fmt::format("{:10} ", head.period.emplace(1003));
  if (head.has(kEvent)) text += fmt::format("{}: ", head.event = "cpu-clock:u");
  text += has_chain ? fmt::format("\n\t{:16x} add\n\t{:16x} main\n\n", 0x1222, 0x1290)
                    : fmt::format(" {:16x} add\n", 0x401222);
  printed.content += summary_of(head, has_chain ? "add;main;" : "add;");
}

std::string read_back(const std::string& text) {
  const Input input{"text", MappedFile::of_memory(as_bytes(text))};
  EXPECT_TRUE(is_script(input.file.bytes())) << text;
  std::string content;
  const Findings findings =
      read_script(input, [&](const HeadLine& head, const SampleFrames& frames) {
        std::string symbols;
        for (const FrameLine& frame : frames.parsed()) symbols.append(frame.symbol).append(";");
        content += summary_of(head, symbols);
      });
  EXPECT_EQ(findings.bad_lines + findings.diagnostics.size(), 0U) << text;
  return content;
}

template <class Visit>
void for_each_layout(const Visit& visit) {
  for (Layout layout = kName; layout < 2 * kEvent; layout += 2) {
    if ((layout & kTimeOfDay) != 0 || (layout & (kPid | kTid)) == kPid) continue;
    visit(layout, true);
    visit(layout, false);
  }
}

TEST(ScriptLayouts, AreFoundWhicheverThreadComesFirst) {
  for_each_layout([](Layout layout, bool has_chain) {
    for (size_t first = 0; first < kThreadNames.size(); ++first) {
      Printed printed;
      for (size_t index = 0; index < kThreadNames.size(); ++index) {
        print_sample(layout, kThreadNames[(first + index) % kThreadNames.size()],
                     index % 2 == 0 ? 812 : 123456, has_chain, printed);
      }
      ASSERT_EQ(read_back(printed.text), printed.content) << printed.text;
    }
  });
}

TEST(ScriptLayouts, AreToldByThePaddingOfASingleThread) {
  for_each_layout([](Layout layout, bool has_chain) {
    for (const std::string_view name : {"Worker 1", "C2 CompilerThre", "dd"}) {
      Printed printed;
      for (int count = 0; count < 3; ++count) print_sample(layout, name, 52100, has_chain, printed);
      ASSERT_EQ(read_back(printed.text), printed.content) << printed.text;
    }
  });
}

TEST(ScriptLayouts, OutlastAnEditor) {
  const auto replaced = [](std::string text, std::string_view from, std::string_view to) {
    for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
      text.replace(at, from.size(), to);
    return text;
  };
  for (const Layout layout :
       std::array<Layout, 3>{kName | kTid, kName | kEvent, kName | kTid | kTime | kPeriod}) {
    Printed printed;
    for (const std::string_view name : {"Worker 1", "logger", "C2 CompilerThre"})
      print_sample(layout, name, 812, true, printed);
    const std::string& text = printed.text;
    for (const std::string& changed :
         {replaced(text, "\n", "\r\n"), replaced(text, "\n", "\r"), "\xef\xbb\xbf" + text,
          replaced(text, " ", "\xc2\xa0"), replaced(text, "add", "\x1b[31madd\x1b[0m"),
          replaced(text, "\t", "        "), replaced(text, "\n\n", "\n"),
          replaced(text, "\n", "\n\n"), "    " + replaced(text, "\n", "\n    "),
          replaced(text, "\t            ", "")}) {
      EXPECT_EQ(read_back(changed), printed.content) << changed;
    }
  }
}

}  // namespace
}  // namespace tconv::perf_script
