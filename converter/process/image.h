#pragma once

#include "base/lazy.h"
#include "dwarf/inline_chains.h"
#include "jit/jit_code.h"
#include "kernel/kernel_finder.h"
#include "module/module.h"
#include "process/recorded_symbols.h"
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
  FileRange first_mapped;
  FileIdentity identity;
  uint64_t version = 0;  // Counts the files that a capture has seen at this path.
  bool is_deleted = false;
  bool is_given = false;  // It is for the user to name its file.
  ElfFilePtr given;       // That file, if they did.
  bool is_named_by_input = false;
  std::shared_ptr<const JitCode> jit;
  std::shared_ptr<const RecordedSymbols> recorded;  // For what no file names.
  uint64_t recorded_bias = 0;                       // Added to an offset, it gives their address.
};

struct LocatedModule {
  LocatedModule(FoundFiles found, FileRange mapped)
      : files(std::move(found)), module(files.binary, files.debug, mapped, files.offset_in_zip) {}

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
    return !key_.is_named_by_input &&
           (key_.kind == BinaryKind::file || key_.kind == BinaryKind::vdso);
  }
  // Whether there is no file of any kind to look for.
  bool is_fileless() const {
    return key_.is_named_by_input || key_.kind == BinaryKind::anonymous ||
           key_.kind == BinaryKind::kernel_generated;
  }
  // Where its ELF file would be on the target.
  std::string file_path() const;
  const LocatedModule& located() const;
  // Has no file if there is no DWARF.
  DwarfSources dwarf_sources() const;

  const KernelSymbols& kernel_symbols() const;
  // How far a kernel ran from the addresses in its vmlinux, if that is found and can be placed.
  std::optional<uint64_t> kernel_slide() const;

  BinaryId binary;  // None until a sample lands in it. It belongs to the thread that adds stacks.
  // These belong to the thread that reads the capture.
  bool is_program = false;
  bool is_superseded = false;  // What is found for its path is another file that had that path.

 private:
  const Image& kernel() const { return key_.kernel != nullptr ? *key_.kernel : *this; }

  ImageKey key_;
  const FileFinder& finder_;
  Lazy<LocatedModule> located_;
  Lazy<KernelSymbols> kernel_symbols_;
};

}  // namespace tconv
