#pragma once

#include <optional>
#include <set>
#include <string>
#include <variant>

#include "base/address.h"
#include "base/build_id.h"
#include "base/file_identity.h"
#include "profile/table.h"

namespace tconv {

// Stored profiles hold these numbers, so new kinds go at the end.
enum class BinaryKind : uint8_t {
  file,              // A program or library. Offsets are file offsets.
  vdso,              // Likewise, but the kernel supplies it.
  anonymous,         // Code without a file. Offsets are addresses, or places in a JIT's log.
  kernel,            // Offsets are addresses.
  kernel_module,     // Offsets count from where it was loaded.
  kernel_generated,  // Likewise. It is one function, such as a BPF program, named by its path.
};

// What Linux's tools call the kernel's own code. Its base symbol may follow.
inline constexpr std::string_view kKernelName = "[kernel.kallsyms]";

// The machine that made a capture. What the capture does not say is empty.
struct RecordingMachine {
  std::string architecture;  // Of its kernel.
  std::string hostname;
  std::string kernel_release;

  auto operator<=>(const RecordingMachine&) const = default;
};

// One boot of a kernel.
struct RunningKernel {
  RecordingMachine machine;
  BuildId build_id;
  std::string base_symbol;    // _text or _stext.
  uint64_t base_address = 0;  // Where that was. Zero if unknown.
  uint64_t size = 0;          // Of its mapping, which ends at _etext or _edata if perf knew those.
  std::string kallsyms;       // If the capture brings its own: the lines that its samples need.

  auto operator<=>(const RunningKernel&) const = default;
};

// What the offsets of a file's locations are. Some captures give no mappings of a file, and then it
// takes the file itself to get from an address to an offset. Stored profiles hold these numbers.
enum class Offsets : uint8_t { in_file, link_addresses, from_lowest_address };

// What tells the file that ran from others at its path, for want of a build id.
struct FileEvidence {
  RecordingMachine machine;
  FileIdentity inode;
  bool is_deleted = false;
  bool is_overwritten = false;        // The recording machine's file has changed since it ran.
  bool has_return_addresses = false;  // Its callers' locations must be the ends of calls.
  uint64_t bundle_key = 0;            // What bundles know its capture by. Zero if none will ask.
  // Checksums of code: of the file that a raw profile was made with, and of those that did not fit.
  std::optional<uint32_t> code_checksum;
  std::set<uint32_t> ruled_out;

  auto operator<=>(const FileEvidence&) const = default;
};

// Each kind of code, with all that it takes to find its names on another machine.
namespace origin {

struct File {
  FileRange first_mapped;  // Tells where that file had its code.
  Offsets offsets = Offsets::in_file;
  uint64_t offset_in_package = 0;  // An APK can hold several libraries.
  bool is_verified = true;  // Its build id is from the capture, not from the file at its path.
  FileEvidence evidence;
  // If the path held several files during the capture: which of them, and whether it was replaced.
  uint64_t version = 0;
  bool is_superseded = false;
  uint64_t rewritten_at = 0;  // By the capture's clock, while a bundle is being made. Never stored.

  auto operator<=>(const File&) const = default;
};

// It is for the user to give its file, as for firmware. The path is one on the converting machine.
struct GivenFile {
  Offsets offsets = Offsets::in_file;
  bool is_verified = true;
  std::optional<uint32_t> code_checksum;  // In a raw profile, for want of a build id.

  auto operator<=>(const GivenFile&) const = default;
};

struct Vdso {
  unsigned word_size = 0;
  uint64_t size = 0;
  bool is_verified = true;
  RecordingMachine machine;  // Without a build id.

  auto operator<=>(const Vdso&) const = default;
};

struct Anonymous {
  auto operator<=>(const Anonymous&) const = default;
};

// The functions of a perf map or a jitdump. They are named on import.
struct Jit {
  std::string file;  // Where that was found.
  uint64_t file_size = 0;
  uint64_t bundle_key = 0;  // While a bundle is being made. It is never stored.

  auto operator<=>(const Jit&) const = default;
};

struct Kernel {
  RunningKernel kernel;
  bool is_elsewhere = false;  // Outside every mapping: start-up code, unrecorded modules.

  auto operator<=>(const Kernel&) const = default;
};

struct KernelModule {
  RunningKernel kernel;
  uint64_t load_address = 0;

  auto operator<=>(const KernelModule&) const = default;
};

struct KernelFunction {
  uint64_t address = 0;
  uint64_t size = 0;

  auto operator<=>(const KernelFunction&) const = default;
};

// Its names came with the input, and no file is looked for.
struct NamedByInput {
  BinaryKind kind = BinaryKind::file;
  std::string base_symbol;  // Of a kernel.

  auto operator<=>(const NamedByInput&) const = default;
};

}  // namespace origin

using Origin = std::variant<origin::File, origin::GivenFile, origin::Vdso, origin::Anonymous,
                            origin::Jit, origin::Kernel, origin::KernelModule,
                            origin::KernelFunction, origin::NamedByInput>;

// Which code a binary is.
struct BinaryIdentity {
  std::string path;  // On the target.
  BuildId build_id;
  Origin origin;

  auto operator<=>(const BinaryIdentity&) const = default;

  // Null unless it is of that origin.
  template <class Kind>
  const Kind* as() const {
    return std::get_if<Kind>(&origin);
  }
  template <class Kind>
  Kind* as() {
    return std::get_if<Kind>(&origin);
  }

  BinaryKind kind() const;
  bool in_kernel() const;

  // Whether there is an ELF file of user code to look for.
  bool has_user_file() const;
  // Whether there is any to look for. Nothing that is found can be a superseded file.
  bool has_files() const;

  // Whose symbols name it. Null unless it is a kernel or a module, with files to look for.
  const RunningKernel* running_kernel() const;
  RunningKernel* running_kernel();

  // Empty but for a kernel's own mapping.
  std::string_view base_symbol() const;

  Offsets offsets() const;

  // Whether a capture vouches for its build id.
  bool is_verified() const;

  // Takes the id of the file that was found for it, in place of the other evidence.
  void take_build_id(const BuildId& found);

  // Without what may differ between two captures of the very same code.
  BinaryIdentity essence() const;
};

struct Binary : BinaryIdentity {
  // Every location's offset lies in [first_offset, end_offset). Adding `bias` gives its address
  // in one process that ran this binary.
  uint64_t first_offset = UINT64_MAX;
  uint64_t end_offset = 0;
  uint64_t bias = 0;

  bool is_program = false;  // A process's executable, as opposed to its libraries.
  bool has_source_lines = false;
  bool has_capture_names = false;  // The capture brought some. Those from files replace them.
  bool has_twin = false;           // One capture ran this build from another path too.
  bool lacked_file = false;        // Unwinding needed its file, and had to do without.
  bool lacked_debug_file = false;  // Likewise, where its own unwind data has gaps.
  bool was_read = false;           // This run has read its JIT file. It is never stored.

  // Makes this stand for both. It keeps its identity.
  void absorb(const Binary& other);
  void take_flags(const Binary& other);
};
using BinaryId = Id<Binary>;

}  // namespace tconv
