#include "locate/file_search.h"

#include <fmt/core.h>
#include <libdeflate.h>

#include <filesystem>

#include "base/error.h"

namespace tconv {
namespace {

using Outcome = SearchAttempt::Outcome;

int worth_as_debug_file(const ElfFile* file) {
  if (file == nullptr) return 0;
  if (file->has_dwarf()) return 2;
  // A file that dwz made may hold nothing but strings.
  return file->section(".symtab") != nullptr || file->section(".debug_str") != nullptr ? 1 : 0;
}

}  // namespace

void FileSearch::try_path(const std::string& path, std::optional<uint32_t> checksum) {
  if (is_complete() || !tried_.insert(path).second) return;
  std::error_code error;
  const std::filesystem::file_type type = std::filesystem::status(path, error).type();
  if (type == std::filesystem::file_type::directory) return;
  if (type == std::filesystem::file_type::not_found) {
    found_.attempts.push_back({path, Outcome::absent, ""});
    return;
  }
  try {
    try_file(ElfFile::open(path), checksum);
  } catch (const Error& failure) {
    skip_path(path, failure.cause());
  }
}

void FileSearch::skip_path(const std::string& path, const std::string& reason) {
  found_.attempts.push_back({path, Outcome::unusable, reason});
}

std::string FileSearch::mismatch(const ElfFile& file, std::optional<uint32_t> checksum) const {
  const BuildId& id = file.build_id();
  if (checksum && (id.empty() || build_id_.empty())) {
    const bool same = libdeflate_crc32(0, file.bytes().data(), file.bytes().size()) == *checksum;
    return same ? "" : "has another checksum than the binary's debug link";
  }
  if (!build_id_.empty()) {
    if (id.matches(build_id_)) return "";
    return fmt::format("has {}, but {} was recorded",
                       id.empty() ? "no build id" : "build id " + id.hex(), build_id_.hex());
  }
  const Architecture* kernel = query_.machine.architecture;
  if (kernel == nullptr) return "";
  const Architecture* process = process_architecture(*kernel, file.target().word_size);
  if (process != nullptr && process->elf_machine == file.target().machine) return "";
  return fmt::format("is not built for {}", kernel->name);
}

void FileSearch::try_file(const ElfFilePtr& file, std::optional<uint32_t> checksum) {
  if (std::string reason = mismatch(*file, checksum); !reason.empty()) {
    found_.attempts.push_back({file->path(), Outcome::mismatched, std::move(reason)});
    return;
  }
  if (!file->build_id().empty()) build_id_ = file->build_id();
  if (!found_.binary && file->has_code()) found_.binary = file;
  if (worth_as_debug_file(file.get()) > worth_as_debug_file(found_.debug.get())) {
    found_.debug = file;
  }
}

}  // namespace tconv
