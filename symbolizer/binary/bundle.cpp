#include "binary/bundle.h"

#include <fmt/core.h>

#include <filesystem>

#include "base/error.h"
#include "base/output_file.h"
#include "elf/elf_file.h"
#include "locate/sysroot.h"

namespace tconv {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kMarkerPath = "/tconv-bundle.txt";
constexpr std::string_view kMarker =
    "tconv bundle, version 1\nUse it with: tconv CAPTURE --sysroot THIS_FOLDER\n";

std::string home_by_id(const ElfFile& file, std::string_view ending) {
  return fmt::format("{}{}{}", kDebugRoot, build_id_path(file.build_id()), ending);
}

void write_file(const std::string& directory, std::string_view path, std::string_view content) {
  constexpr size_t kStep = size_t{1} << 20;
  const fs::path target = resolve_in_root(directory, path);
  std::error_code error;
  fs::create_directories(target.parent_path(), error);
  if (error) throw Error(target.parent_path().string(), "cannot create it: " + error.message());
  OutputFile output(target);
  for (size_t at = 0; at < content.size(); at += kStep) output.write(content.substr(at, kStep));
  output.finish();
  output.commit();
}

}  // namespace

bool Bundle::try_place(const std::string& path, const Content& content) {
  const std::string normal = (fs::path("/") / path).lexically_normal();
  const std::string_view bytes = content.bytes;
  const auto [entry, is_new] = files_.try_emplace(normal, content);
  return is_new || entry->second.bytes.data() == bytes.data() || entry->second.bytes == bytes;
}

void Bundle::place(const std::string& path, const ElfFilePtr& file) {
  const Content content{as_text(file->bytes()), file};
  const bool has_other_home = !file->build_id().empty() && !try_place(path, content);
  place(has_other_home ? home_by_id(*file, "") : path, file->path(), content);
}

void Bundle::place(const std::string& path, const std::string& source, const Content& content) {
  if (try_place(path, content)) return;
  diagnostics_.push_back({Diagnostic::bundle_place_taken, source});
}

void Bundle::add_files(const BinaryIdentity& binary, const LocatedModule& located) {
  const FileQuery& query = located.query();
  const FoundFiles& files = located.files();
  // Without a recorded build id, a file can be found again only by its path.
  const ElfFilePtr& main = files.binary || binary.is_verified() ? files.binary : files.debug;
  const std::string path = query.vdso_word_size != 0 ? vdso_home(query.vdso_word_size) : query.path;
  const bool is_targets_path = path.starts_with('/') && query.given.empty();
  if (files.offset_in_zip != 0) {
    place(path, main->path(), {as_text(main->container()), main});
  } else if (main) {
    place(is_targets_path || main->build_id().empty() ? path : home_by_id(*main, ""), main);
  }
  if (files.debug && files.debug != main) {
    const std::optional<DebugLink> link = main ? debug_link_of(*main) : std::nullopt;
    if (link && (main->build_id().empty() || files.debug->build_id().empty())) {
      place(fmt::format("{}{}/{}", kDebugRoot, fs::path(path).parent_path().string(), link->name),
            files.debug);
    } else {
      place(home_by_id(*files.debug, ".debug"), files.debug);
    }
  }
  if (files.supplement) place(home_by_id(*files.supplement, ".debug"), files.supplement);
}

void Bundle::add_jit_file(const std::string& path, const origin::Jit& jit) {
  std::error_code error;
  if (fs::file_size(jit.file, error) < jit.file_size || error) return;
  const auto file = std::make_shared<MappedFile>(jit.file);
  place(path, jit.file, {as_text(file->bytes()).substr(0, jit.file_size), file});
}

void Bundle::add(const Binary& binary, const BinaryStore& store, const DwarfFindings& findings) {
  // A raw profile needs no such file, and must not get to choose one on this machine.
  if (const auto* jit = binary.as<origin::Jit>(); jit != nullptr && binary.was_read)
    add_jit_file(binary.path, *jit);
  if (!binary.has_files()) return;
  add_files(binary, store.module_of(binary));
  for (const auto& [path, file] : findings.split_files) place(path, file);
  const RunningKernel* kernel = binary.running_kernel();
  if (kernel == nullptr) return;
  const KernelSymbols& symbols = store.symbols_of(*kernel);
  if (symbols.kallsyms && !symbols.is_captures_own)
    place(std::string(kKallsymsPath), symbols.path, {symbols.kallsyms->text(), symbols.kallsyms});
}

uint64_t Bundle::byte_count() const {
  uint64_t bytes = 0;
  for (const auto& [path, content] : files_) bytes += content.bytes.size();
  return bytes;
}

void Bundle::check_destination(const std::string& directory) {
  std::error_code error;
  if (!fs::exists(directory, error) || fs::exists(directory + std::string(kMarkerPath), error))
    return;
  if (!fs::is_directory(directory, error) || !fs::is_empty(directory, error)) {
    throw Error(directory, "exists and is not a bundle; give a new or empty directory");
  }
}

void Bundle::write(const std::string& directory) const {
  write_file(directory, kMarkerPath, kMarker);
  for (const auto& [path, content] : files_) write_file(directory, path, content.bytes);
}

}  // namespace tconv
