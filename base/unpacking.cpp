// ISA-L, zstd and liblzma are called directly, because Boost's filters over them cannot tell a
// truncated stream from a whole one.
#include "base/unpacking.h"

#include <isa-l/igzip_lib.h>
#include <lzma.h>
#include <zstd.h>

#include <zstd_errors.h>
#include <algorithm>
#include <memory>
#include <vector>

namespace tconv {
namespace {

using namespace std::string_view_literals;
using Take = std::function<bool(std::string_view)>;

constexpr std::string_view kGzipMagic = "\x1f\x8b\x08";
constexpr std::string_view kXzMagic = "\xfd\x37zXZ\0"sv;
constexpr size_t kPieceSize = size_t{256} << 10;

// A stream may start with a skippable frame, as each of pzstd's does.
bool is_zstd(Bytes bytes) {
  if (bytes.size() < sizeof(uint32_t)) return false;
  const auto magic = load<uint32_t>(bytes.data(), ByteOrder::little);
  return magic == ZSTD_MAGICNUMBER ||
         (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
}

bool unpack_gzip(Bytes packed, std::span<uint8_t> piece, const Take& take) {
  const auto state = std::make_unique<inflate_state>();
  isal_inflate_init(state.get());
  state->crc_flag = ISAL_GZIP;
  while (true) {
    const size_t offered = std::min<size_t>(packed.size(), INT32_MAX);
    state->next_in = const_cast<uint8_t*>(packed.data());
    state->avail_in = static_cast<uint32_t>(offered);
    state->next_out = piece.data();
    state->avail_out = static_cast<uint32_t>(piece.size());
    const int status = isal_inflate(state.get());
    packed = packed.subspan(offered - state->avail_in);
    if (!take(as_text(piece.first(piece.size() - state->avail_out))) || status != ISAL_DECOMP_OK)
      return false;
    if (state->block_state != ISAL_BLOCK_FINISH) {
      if (packed.empty() && state->avail_out > 0) return false;
      continue;
    }
    // Like gzip itself, take trailing zeros for padding and anything else for another member.
    if (as_text(packed).find_first_not_of('\0') == std::string_view::npos) return true;
    isal_inflate_reset(state.get());
    state->crc_flag = ISAL_GZIP;
  }
}

bool unpack_zstd(Bytes packed, std::span<uint8_t> piece, const Take& take) {
  const std::unique_ptr<ZSTD_DCtx, size_t (*)(ZSTD_DCtx*)> context(ZSTD_createDCtx(),
                                                                   ZSTD_freeDCtx);
  if (!context) throw std::bad_alloc();
  // Allow the windows of `zstd --long`. Only the used part of a window takes memory.
  ZSTD_DCtx_setParameter(context.get(), ZSTD_d_windowLogMax,
                         ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
  ZSTD_inBuffer in{packed.data(), packed.size(), 0};
  while (true) {
    ZSTD_outBuffer out{piece.data(), piece.size(), 0};
    const size_t wanted = ZSTD_decompressStream(context.get(), &out, &in);
    if (ZSTD_getErrorCode(wanted) == ZSTD_error_memory_allocation) throw std::bad_alloc();
    if (ZSTD_isError(wanted) != 0 || !take(as_text(piece.first(out.pos)))) return false;
    if (in.pos == in.size && (wanted == 0 || out.pos < out.size)) return wanted == 0;
  }
}

bool unpack_xz(Bytes packed, std::span<uint8_t> piece, const Take& take) {
  lzma_stream stream = LZMA_STREAM_INIT;
  if (lzma_stream_decoder(&stream, UINT64_MAX, LZMA_CONCATENATED) != LZMA_OK)
    throw std::bad_alloc();
  const std::unique_ptr<lzma_stream, void (*)(lzma_stream*)> closer(&stream, lzma_end);
  stream.next_in = packed.data();
  stream.avail_in = packed.size();
  while (true) {
    stream.next_out = piece.data();
    stream.avail_out = piece.size();
    const lzma_ret status = lzma_code(&stream, LZMA_FINISH);
    if (!take(as_text(piece.first(piece.size() - stream.avail_out)))) return false;
    if (status == LZMA_MEM_ERROR) throw std::bad_alloc();
    if (status != LZMA_OK) return status == LZMA_STREAM_END;
  }
}

}  // namespace

bool is_compressed(Bytes bytes) {
  const std::string_view text = as_text(bytes);
  return text.starts_with(kGzipMagic) || is_zstd(bytes) || text.starts_with(kXzMagic);
}

bool unpack_stream(Bytes packed, const Take& take) {
  std::vector<uint8_t> piece(kPieceSize);
  if (as_text(packed).starts_with(kGzipMagic)) return unpack_gzip(packed, piece, take);
  if (is_zstd(packed)) return unpack_zstd(packed, piece, take);
  return unpack_xz(packed, piece, take);
}

std::optional<std::string> unpack_whole(Bytes packed, size_t limit) {
  if (!is_compressed(packed)) return std::nullopt;
  std::string content;
  const auto append = [&](std::string_view piece) { return content.append(piece).size() <= limit; };
  if (!unpack_stream(packed, append)) return std::nullopt;
  return content;
}

}  // namespace tconv
