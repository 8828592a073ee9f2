#pragma once

// The descriptors that the process was started with.

#include <optional>
#include <string>

#include "base/file.h"

namespace tconv {

// Keeps files from taking the number of a closed standard stream, which stays unusable.
void reserve_standard_descriptors();

// The descriptor that a path such as /dev/stderr, /dev/fd/3 or a link to one stands for.
std::optional<int> descriptor_named(const std::string& path);

// Shares the descriptor's position and its O_APPEND, which opening its path would not. `access` is
// O_RDONLY or O_WRONLY. Throws Error unless it was passed to this process, and is open for that.
File share_descriptor(int descriptor, int access, const std::string& shown_name);

// Where the symbolic links at the end of `path` lead. Those in /proc are no paths, so it stops
// there.
std::string follow_links(const std::string& path);

// Whether such a result is a descriptor of any process.
bool is_descriptor_link(const std::string& path);

}  // namespace tconv
