#include "base/gzip_sink.h"

#include <libdeflate.h>

#define ZLIB_CONST
#include <zlib.h>

#include <new>

#include "base/bytes.h"

namespace tconv {
namespace {

using namespace std::string_view_literals;

// No name and no time, so that equal input gives equal bytes.
constexpr std::string_view kHeader = "\x1f\x8b\x08\0\0\0\0\0\x04\x03"sv;
constexpr std::string_view kEmptyFinalBlock = "\x03\0"sv;

std::string deflate_without_end(std::string_view plain) {
  z_stream stream{};
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, -MAX_WBITS, 8, Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  constexpr size_t kFlushMarkerRoom = 16;
  std::string packed(deflateBound(&stream, plain.size()) + kFlushMarkerRoom, '\0');
  stream.next_in = as_bytes(plain).data();
  stream.avail_in = static_cast<uInt>(plain.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  deflate(&stream, Z_SYNC_FLUSH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

}  // namespace

GzipSink::GzipSink(Sink& destination, ThreadPool& pool) : destination_(destination), pool_(pool) {
  destination_.write(kHeader);
}

void GzipSink::consume(std::string plain) {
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
