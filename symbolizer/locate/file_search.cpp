#include "locate/file_search.h"

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "locate/file_verdict.h"

namespace tconv {
namespace {

int worth_as_debug_file(const ElfFile* file) {
  if (file == nullptr) return 0;
  if (file->has_dwarf()) return 2;
  // A file that dwz made may hold nothing but strings.
  return file->section(".symtab") != nullptr || file->section(".debug_str") != nullptr ? 1 : 0;
}

bool are_rival_builds(const ElfFile& one, const ElfFile& other) {
  if (!one.has_code() || !other.has_code()) return false;
  if (one.build_id().empty() && other.build_id().empty())
    return one.code_checksum() != other.code_checksum();
  return !one.build_id().matches(other.build_id());
}

}  // namespace

FileSearch::FileSearch(const FileQuery& query, FoundFiles so_far)
    : query_(query), found_(std::move(so_far)) {
  for (const SearchAttempt& attempt : found_.attempts) tried_.insert(attempt.subject);
  if (found_.binary) tried_.insert(found_.binary->path());
}

ElfFilePtr FileSearch::open(const std::string& path) {
  if (!tried_.insert(path).second) return nullptr;
  std::error_code error;
  const std::filesystem::file_type type = std::filesystem::status(path, error).type();
  if (type == std::filesystem::file_type::directory) return nullptr;
  if (type == std::filesystem::file_type::not_found) {
    skip({Diagnostic::absent, path});
    return nullptr;
  }
  try {
    return ElfFile::open(path);
  } catch (const Error& failure) {
    skip({Diagnostic::unusable, path, {failure.cause()}});
    return nullptr;
  }
}

bool FileSearch::fits(const FilePlace& place, const ElfFile& file,
                      std::optional<uint32_t> checksum) {
  std::optional<SearchAttempt> objection =
      objection_to_file(query_, place, file, {build_id(), checksum});
  if (!objection) return true;
  skip(std::move(*objection));
  return false;
}

ElfFilePtr FileSearch::open_if_fit(const FilePlace& place) {
  if (const std::optional<Diagnostic::Code> objection = objection_to_place(query_, place)) {
    skip({*objection, place.path});
    return nullptr;
  }
  ElfFilePtr file = is_package(query_.path)
                        ? ElfFile::try_open_in_zip(place.path, "", query_.mapped.offset)
                        : nullptr;
  if (!file) file = open(place.path);
  return file && fits(place, *file, std::nullopt) ? file : nullptr;
}

void FileSearch::choose_among(std::span<const FilePlace> places) {
  std::vector<std::pair<const FilePlace*, ElfFilePtr>> fitting;
  for (const FilePlace& place : places) {
    const bool is_settled = !fitting.empty() && fitting.back().second->has_code() &&
                            (!query_.build_id.empty() || fitting.back().first->kind != place.kind);
    if (is_settled) break;
    if (ElfFilePtr file = open_if_fit(place)) fitting.emplace_back(&place, std::move(file));
  }
  for (const auto& [place, file] : fitting) {
    if (binary() != nullptr) break;
    const auto rival = std::ranges::find_if(
        fitting, [&file](const auto& other) { return are_rival_builds(*file, *other.second); });
    if (place->kind == FilePlace::Kind::others_bundle && query_.build_id.empty()) {
      // The order of a bundle's variants is nobody's choice.
      if (rival != fitting.end()) {
        skip({Diagnostic::other_capture, file->path()});
        continue;
      }
      found_.doubts.push_back({Diagnostic::bundle_of_others, place->bundle});
    } else if (rival != fitting.end()) {
      found_.doubts.push_back(
          {Diagnostic::binary_ambiguous, file->path(), {rival->second->path()}});
    }
    try_file(file);
  }
}

void FileSearch::try_path(const std::string& path, std::optional<uint32_t> checksum) {
  if (is_complete()) return;
  if (const ElfFilePtr file = open(path)) try_file(file, checksum);
}

void FileSearch::try_file(const ElfFilePtr& file, std::optional<uint32_t> checksum) {
  if (!fits({file->path()}, *file, checksum)) return;
  if (!file->build_id().empty()) found_.build_id = file->build_id();
  if (!found_.binary && file->has_code()) found_.binary = file;
  if (worth_as_debug_file(file.get()) > worth_as_debug_file(found_.debug.get())) {
    found_.debug = file;
  }
}

}  // namespace tconv
