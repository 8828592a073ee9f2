#pragma once

#include <optional>

#include "arch/architecture.h"
#include "base/mapped_file.h"
#include "elf/symbol_table.h"
#include "jit_log/jit_log.h"

namespace tconv {

// The functions in a perf map or a jitdump. Compilers reuse addresses, so each function is given
// offsets of its own, as if all lay in one file.
class JitCode {
 public:
  // Null unless a regular file is there.
  static std::shared_ptr<const JitCode> try_open(const std::string& path);
  JitCode(std::string path, MappedFile file);

  const std::string& path() const { return path_; }
  Bytes bytes() const { return file_.bytes(); }
  const jit::Log& log() const { return log_; }
  // Null if the file does not say.
  const Architecture* architecture() const { return architecture_; }

  uint64_t offset_of(size_t function) const { return offsets_[function]; }
  SymbolTable table_for(std::span<const uint64_t> sorted_offsets) const;
  const jit::Line* line_at(uint64_t offset) const;
  // Of one function. Empty if the file lacks it.
  CodeView code_around(uint64_t offset) const;
  std::optional<FrameRule> exact_rule_at(uint64_t offset) const;

 private:
  std::optional<size_t> function_at(uint64_t offset) const;

  std::string path_;
  MappedFile file_;
  std::string decoded_;
  jit::Log log_;
  const Architecture* architecture_ = nullptr;
  std::vector<uint64_t> offsets_;
};

}  // namespace tconv
