#include "locate/file_search.h"

#include <fmt/core.h>
#include <libdeflate.h>

#include <filesystem>

#include "arch/architecture.h"
#include "base/error.h"

namespace tconv {
namespace {

int worth_as_debug_file(const ElfFile* file) {
  if (file == nullptr) return 0;
  if (file->has_dwarf()) return 2;
  // A file that dwz made may hold nothing but strings.
  return file->section(".symtab") != nullptr || file->section(".debug_str") != nullptr ? 1 : 0;
}

}  // namespace

FileSearch::FileSearch(const FileQuery& query, FoundFiles so_far)
    : query_(query), found_(std::move(so_far)) {
  for (const SearchAttempt& attempt : found_.attempts) tried_.insert(attempt.subject);
  if (found_.binary) tried_.insert(found_.binary->path());
}

void FileSearch::try_path(const std::string& path, std::optional<uint32_t> checksum) {
  if (is_complete() || !tried_.insert(path).second) return;
  std::error_code error;
  const std::filesystem::file_type type = std::filesystem::status(path, error).type();
  if (type == std::filesystem::file_type::directory) return;
  if (type == std::filesystem::file_type::not_found) {
    skip({Diagnostic::absent, path});
    return;
  }
  try {
    try_file(ElfFile::open(path), checksum);
  } catch (const Error& failure) {
    skip({Diagnostic::unusable, path, {failure.cause()}});
  }
}

std::optional<SearchAttempt> FileSearch::mismatch(const ElfFile& file,
                                                  std::optional<uint32_t> checksum) const {
  const BuildId& id = file.build_id();
  const BuildId& wanted = build_id();
  if (checksum && (id.empty() || wanted.empty())) {
    if (libdeflate_crc32(0, file.bytes().data(), file.bytes().size()) == *checksum)
      return std::nullopt;
    return SearchAttempt{Diagnostic::other_checksum, file.path()};
  }
  if (!wanted.empty()) {
    if (id.matches(wanted)) return std::nullopt;
    return id.empty()
               ? SearchAttempt{Diagnostic::no_build_id, file.path(), {wanted.hex()}}
               : SearchAttempt{Diagnostic::other_build_id, file.path(), {id.hex(), wanted.hex()}};
  }
  if (query_.code_checksum && file.has_code() && file.code_checksum() != query_.code_checksum)
    return SearchAttempt{Diagnostic::other_code, file.path()};
  const Architecture* kernel = find_architecture(query_.machine.architecture);
  if (kernel == nullptr) return std::nullopt;
  const Architecture* process = process_architecture(*kernel, file.target().word_size);
  if (process != nullptr && process->elf_machine == file.target().machine) return std::nullopt;
  return SearchAttempt{Diagnostic::other_architecture, file.path(), {std::string(kernel->name)}};
}

void FileSearch::try_file(const ElfFilePtr& file, std::optional<uint32_t> checksum) {
  if (std::optional<SearchAttempt> attempt = mismatch(*file, checksum))
    return skip(std::move(*attempt));
  if (!file->build_id().empty()) found_.build_id = file->build_id();
  if (!found_.binary && file->has_code()) found_.binary = file;
  if (worth_as_debug_file(file.get()) > worth_as_debug_file(found_.debug.get())) {
    found_.debug = file;
  }
}

}  // namespace tconv
