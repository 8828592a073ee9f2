#include "base/gzip_sink.h"

#include <isa-l/igzip_lib.h>
#include <libdeflate.h>

#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <new>
#include <stdexcept>

namespace tconv {
namespace {

using namespace std::string_view_literals;

// The header has no file name and no time, so that equal input gives equal bytes.
constexpr std::string_view kHeader = "\x1f\x8b\x08\0\0\0\0\0\x04\x03"sv;
constexpr std::string_view kEmptyFinalBlock = "\x03\0"sv;

// ISA-L is three to five times as fast as zlib at the same size, and unlike libdeflate it can leave
// a stream open.
std::string deflate_without_end(std::string& plain) {
  struct Memory {
    isal_zstream stream;
    std::array<uint8_t, ISAL_DEF_LVL1_DEFAULT> scratch;
  };
  // Zeroed, because ISA-L's own initialisation leaves the size of its window unset.
  thread_local const auto memory = std::make_unique<Memory>();
  isal_zstream& stream = memory->stream;
  isal_deflate_stateless_init(&stream);
  stream.level = 1;
  stream.level_buf = memory->scratch.data();
  stream.level_buf_size = ISAL_DEF_LVL1_DEFAULT;
  stream.flush = FULL_FLUSH;

  // The worst case is stored blocks, which add five bytes per 64 KiB.
  std::string packed(plain.size() + plain.size() / 4096 + 64, '\0');
  stream.next_in = reinterpret_cast<uint8_t*>(plain.data());
  stream.avail_in = static_cast<uint32_t>(plain.size());
  stream.next_out = reinterpret_cast<uint8_t*>(packed.data());
  stream.avail_out = static_cast<uint32_t>(packed.size());
  if (isal_deflate_stateless(&stream) != COMP_OK) throw std::runtime_error("gzip failed");
  packed.resize(stream.total_out);
  return packed;
}

}  // namespace

GzipSink::GzipSink(Sink& destination, ThreadPool& pool) : destination_(destination), pool_(pool) {
  destination_.write(kHeader);
}

void GzipSink::consume(std::string plain) {
  if (plain.empty()) return;
  if (blocks_.size() >= size_t{4} * pool_.jobs()) write_oldest();
  Block& block = blocks_.emplace_back();
  block.plain_size = plain.size();
  block.data = std::move(plain);
  block.task = pool_.submit([&block] {
    block.checksum = libdeflate_crc32(0, block.data.data(), block.data.size());
    block.data = deflate_without_end(block.data);
  });
}

void GzipSink::write_oldest() {
  Block& block = blocks_.front();
  block.task.wait();
  destination_.write(block.data);
  checksum_ = static_cast<uint32_t>(
      crc32_combine(checksum_, block.checksum, static_cast<z_off_t>(block.plain_size)));
  size_ += static_cast<uint32_t>(block.plain_size);
  blocks_.pop_front();
}

void GzipSink::finish() {
  Sink::finish();
  while (!blocks_.empty()) write_oldest();
  std::string trailer(kEmptyFinalBlock);
  for (const uint32_t value : {checksum_, size_}) {
    for (unsigned shift = 0; shift < 32; shift += 8) trailer += static_cast<char>(value >> shift);
  }
  destination_.write(trailer);
  destination_.finish();
}

}  // namespace tconv
