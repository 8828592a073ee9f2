#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/bytes.h"

namespace tconv {

// Whether the bytes start a gzip, zstd or xz stream.
bool is_compressed(Bytes bytes);

// Passes on such a stream's content piece by piece, for as long as `take` returns true. Returns
// whether it reached a proper end: false if the stream is cut or damaged.
bool unpack_stream(Bytes packed, const std::function<bool(std::string_view)>& take);

// Nothing if the stream is cut or damaged, or holds more than `limit` bytes.
std::optional<std::string> unpack_whole(Bytes packed, size_t limit);

}  // namespace tconv
