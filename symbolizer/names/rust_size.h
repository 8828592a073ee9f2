#pragma once

#include <string_view>

namespace tconv {

// Whether a name in Rust's v0 mangling ("_R...") is well formed, and demangles to a sane size. Its
// back references can double the size at every step, and LLVM's demangler sets no limit.
bool rust_v0_is_bounded(std::string_view mangled);

}  // namespace tconv
