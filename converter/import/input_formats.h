#pragma once

#include "import/importers.h"

namespace tconv {

struct InputFormat {
  std::string_view name;  // For people.
  bool (*recognises)(Bytes);
  Importer* import;
  const PartJoiner* joiner = nullptr;  // If several inputs can be one capture.
  // For a file without a signature, which is known by its name or by the files beside it.
  bool (*recognises_place)(const Input&) = nullptr;
};

// Recognises an input by its content. Throws Error, with advice, if it is of no known format.
const InputFormat& format_of_input(const Input& input, const DumpOptions& options);

// For people: all that can be read.
std::string input_kinds();

}  // namespace tconv
