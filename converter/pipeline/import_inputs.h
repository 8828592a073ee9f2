#pragma once

#include <variant>

#include "base/error.h"
#include "base/input.h"
#include "binary/binary_store.h"
#include "import/import_options.h"

namespace tconv {

// A path that is opened when its turn comes, or a stream that has been read, or has failed to be.
using InputSource = std::variant<std::string, Input, Error>;

// Reads the streams among the paths to their ends, since a recorder may be waiting.
std::vector<InputSource> drain_streams(std::span<const std::string> paths);

struct ImportedInputs {
  Profile profile;
  Diagnostics about_options;  // Those that gave nothing.
};

// Imports the inputs, a few at a time, and merges them in their order. An unusable one is left out
// with a diagnostic. Throws Error if none is left, or if another file is unusable.
ImportedInputs import_inputs(std::span<const InputSource> inputs, const ImportOptions& options,
                             BinaryStore& store, ThreadPool& pool);

}  // namespace tconv
