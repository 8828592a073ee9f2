// A bundle can hold its captures, and is then an input by itself.
#pragma once

#include "pipeline/load.h"

namespace tconv {

// Copies the usable inputs into the bundle at `directory`, with the files that reading them takes.
// Returns how many captures it then holds.
size_t add_inputs_to_bundle(const std::string& directory, std::span<const InputSource> inputs,
                            const LoadedProfile& loaded, const DumpOptions& dumps);

struct OpenedInputs {
  std::vector<InputSource> inputs;
  std::vector<size_t> origins;  // For each, the position of the input that it came of.
  ImportNotes notes;
};

// Puts its captures in the place of each bundle, and adds to `dumps` what they need. The bundles of
// `all_batches` come first, and supply only their files.
OpenedInputs open_bundles(std::span<const InputSource> inputs, DumpOptions& dumps,
                          std::span<const std::string> all_batches = {});

}  // namespace tconv
