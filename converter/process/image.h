#pragma once

#include "base/lazy.h"
#include "kernel/kernel_finder.h"
#include "module/module.h"
#include "profile/rows.h"

namespace tconv {

// What a capture says about a piece of code that can be mapped.
struct ImageKey {
  BinaryKind kind = BinaryKind::file;
  std::string path;
  BuildId build_id;
  const RecordingMachine* machine = nullptr;
  unsigned word_size = 0;               // Of a vdso.
  uint64_t base_address = 0;            // Of a kernel's base symbol, or of a module.
  std::string base_symbol;              // Of a kernel.
  const class Image* kernel = nullptr;  // Whose symbols name this code, if not its own.
};

struct LocatedModule {
  explicit LocatedModule(FoundFiles found)
      : files(std::move(found)), module(files.binary, files.debug) {}

  FoundFiles files;
  Module module;
};

// A program, library, kernel or module. Making one is cheap: its files are looked for only when
// they are first asked for, which any thread may do.
class Image {
 public:
  Image(ImageKey key, const FileFinder& finder) : key_(std::move(key)), finder_(finder) {}

  const ImageKey& key() const { return key_; }

  // Whether there is an ELF file for user code to look for.
  bool has_user_file() const {
    return key_.kind == BinaryKind::file || key_.kind == BinaryKind::vdso;
  }

  const LocatedModule& located() const;
  const KernelSymbols& kernel_symbols() const;

  // These belong to the thread that builds the profile.
  BinaryId binary;  // None until a sample lands in it.
  bool is_program = false;

 private:
  ImageKey key_;
  const FileFinder& finder_;
  Lazy<LocatedModule> located_;
  Lazy<KernelSymbols> kernel_symbols_;
};

}  // namespace tconv
