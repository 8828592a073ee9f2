#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>

#include "base/cursor.h"
#include "base/text.h"
#include "jit_log/jit_log.h"

namespace tconv::jit {
namespace {

enum RecordKind : uint8_t { kLoad = 0, kMove = 1, kLines = 2, kUnwindData = 4 };

class JitdumpReader {
 public:
  Log read(Bytes bytes) {
    constexpr uint32_t kV8Padding = 0xdeadbeef;
    log_.order = as_text(bytes).starts_with("JiTD") ? ByteOrder::big : ByteOrder::little;
    Cursor header(tail(bytes, 8), log_.order);
    const uint32_t header_size = header.u32();
    log_.elf_machine = header.u32();
    // V8 moves its lines by the size of the ELF header that `perf inject` once put before code.
    line_shift_ = header.u32() == kV8Padding ? 64 : 0;
    header.skip(12);  // The pid and a time.
    log_.clock = (header.u64() & 1) != 0 ? Log::Clock::counter : Log::Clock::monotonic;

    constexpr uint32_t kRecordHeaderSize = 16;
    for (Cursor records(tail(bytes, header_size), log_.order); !records.at_end();) {
      const uint32_t kind = records.u32();
      const uint32_t size = records.u32();
      const uint64_t time = records.u64();
      if (size < kRecordHeaderSize) {
        if (records.ok()) ++log_.bad_entries;
        break;
      }
      Cursor body(records.take(size - kRecordHeaderSize), log_.order);
      if (!records.ok()) break;
      if (kind == kLoad) read_load(body, time);
      if (kind == kMove) read_move(body, time);
      if (kind == kLines) read_lines(body);
      if (kind == kUnwindData) read_unwind_data(body);
      if (!body.ok()) ++log_.bad_entries;
    }
    return std::move(log_);
  }

 private:
  void read_load(Cursor& body, uint64_t time) {
    body.skip(16);  // The pid, the tid and an address that is the same as the next.
    const uint64_t address = body.u64();
    Function function;
    function.size = body.u64();
    const uint64_t number = body.u64();
    function.name = body.string();
    function.code = body.take(function.size);
    function.eh_frame = std::exchange(eh_frame_, {});
    if (const auto lines = lines_.find(address); lines != lines_.end()) {
      function.lines = std::move(lines->second);
      lines_.erase(lines);
    }
    if (!body.ok()) return;
    by_number_[number] = log_.functions.size();
    log_.placements.push_back({time, address, log_.functions.size()});
    log_.functions.push_back(std::move(function));
  }

  void read_move(Cursor& body, uint64_t time) {
    body.skip(24);  // The pid, the tid, and two more addresses.
    const uint64_t address = body.u64();
    body.skip(8);  // The size.
    const auto function = by_number_.find(body.u64());
    if (function == by_number_.end()) body.fail();
    if (body.ok()) log_.placements.push_back({time, address, function->second});
  }

  // Some versions of V8 write stray memory, NULs and all, in place of a script's name. Nothing
  // after that can be trusted.
  void read_lines(Cursor body) {
    const uint64_t start = body.u64();
    std::vector<Line> lines;
    for (uint64_t left = body.u64(); left > 0 && body.ok(); --left) {
      Line line{body.u64() - start - line_shift_, body.u32()};
      body.skip(4);  // The column.
      line.file = body.string();
      if (line.file == "\xff") {  // The same again.
        line.file = lines.empty() ? "" : lines.back().file;
      } else if (line.file.empty() || printable(line.file) != line.file) {
        body.fail();
      }
      lines.push_back(line);
    }
    constexpr size_t kMostPadding = 8;
    if (!body.ok() || body.remaining() > kMostPadding) return;
    std::ranges::stable_sort(lines, {}, &Line::offset);
    lines_[start] = std::move(lines);
  }

  void read_unwind_data(Cursor& body) {
    const uint64_t size = body.u64();
    const uint64_t index_size = body.u64();
    body.skip(8);  // How much of it is in the process's memory.
    eh_frame_ = body.take(size - index_size);
  }

  Log log_;
  uint64_t line_shift_ = 0;
  boost::unordered_flat_map<uint64_t, size_t> by_number_;
  // These come before the function that they are about.
  boost::unordered_flat_map<uint64_t, std::vector<Line>> lines_;
  Bytes eh_frame_;
};

}  // namespace

bool is_jitdump(Bytes bytes) {
  return as_text(bytes).starts_with("JiTD") || as_text(bytes).starts_with("DTiJ");
}

Log read_jitdump(Bytes bytes) { return JitdumpReader().read(bytes); }

}  // namespace tconv::jit
