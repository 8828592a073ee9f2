#pragma once

#include <string>

namespace tconv::cli {

std::string help_text();
// In roff.
std::string manual_page();

}  // namespace tconv::cli
