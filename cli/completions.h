#pragma once

#include <string>

namespace tconv::cli {

std::string bash_completion();
std::string zsh_completion();

}  // namespace tconv::cli
