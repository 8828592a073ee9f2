#include "arch/architecture.h"

#include <array>

namespace tconv {

extern const Architecture kX86_64;

namespace {

constexpr std::array kArchitectures = {&kX86_64};

}  // namespace

const Architecture* find_architecture(std::string_view uname_machine) {
  for (const Architecture* architecture : kArchitectures) {
    for (const std::string_view prefix : architecture->uname_prefixes) {
      if (uname_machine.starts_with(prefix)) return architecture;
    }
  }
  return nullptr;
}

const Architecture* find_architecture(uint32_t elf_machine, unsigned word_size) {
  for (const Architecture* architecture : kArchitectures) {
    if (architecture->elf_machine == elf_machine && architecture->word_size == word_size) {
      return architecture;
    }
  }
  return nullptr;
}

const Architecture* process_architecture(const Architecture& kernel, unsigned word_size) {
  return kernel.word_size == word_size ? &kernel : nullptr;
}

}  // namespace tconv
