#pragma once

#include <optional>

#include "extension.pb.h"
#include "profile/binary.h"

namespace tconv::pprof {

// `shown_path` is the one that its mapping has.
void store_binary(const Binary& binary, std::string_view shown_path, stored::Binary& message);

// Lacks what a mapping holds: its build id and its range. Nothing for an origin that is not known.
std::optional<Binary> restore_binary(const stored::Binary& message, std::string_view shown_path);

}  // namespace tconv::pprof
