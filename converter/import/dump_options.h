#pragma once

#include <optional>
#include <string>
#include <vector>

#include "arch/architecture.h"

namespace tconv {

// What a raw dump does not say about itself.
struct DumpOptions {
  struct Maps {
    std::optional<int32_t> pid;  // Without one, they serve every process that lacks its own.
    std::string path;
  };
  struct Elf {
    std::string path;
    std::optional<uint64_t> address;  // Of its lowest segment. Without one, it runs as linked.
  };

  std::vector<Maps> maps;
  std::vector<Elf> elfs;
  std::string attr;
  const Architecture* architecture = nullptr;
};

}  // namespace tconv
